package agentdex_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestPackagesStayFreeOfTheServer(t *testing.T) {
	const module = "github.com/agentdex-project/agentdex/"
	serverLibraries := regexp.MustCompile(`labstack/echo|jackc/pgx`)
	for packages, mayUse := range map[string]string{
		"./card/... ./verify/...": "card|verify",
		"./client/...":            "client|card|verify|internal/httptime",
		"./cli/...":               "cli|client|card|verify|crawler|internal",
	} {
		allowed := regexp.MustCompile(`^(` + mayUse + `)(/|$)`)
		output, err := exec.CommandContext(t.Context(), "go", strings.Fields("list -deps "+packages)...).Output()
		if err != nil {
			t.Fatalf("list the dependencies of %s: %v", packages, err)
		}
		for dependency := range strings.FieldsSeq(string(output)) {
			name, isOurs := strings.CutPrefix(dependency, module)
			if isOurs {
				_, _ = os.ReadDir(name) // the test cache sees only what this process reads
			}
			isServers := isOurs && !allowed.MatchString(name)
			if isServers || serverLibraries.MatchString(dependency) {
				t.Errorf("%s depends on %s", packages, dependency)
			}
		}
	}
}
