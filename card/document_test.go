package card

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
)

func listOf(item string, count int) string {
	return "[" + strings.TrimSuffix(strings.Repeat(item+",", count), ",") + "]"
}

func TestRefusalsNameTheirCause(t *testing.T) {
	tests := []struct{ name, body, code, says string }{
		{"empty", "\ufeff \r\n", "empty-document", "empty"},
		{"too large", flawless + strings.Repeat(" ", MaxBytes), "too-large", "1 MiB"},
		{"too deep", strings.Repeat("[", 65), "too-deep", "64"},
		{"too many skills", `{"name":"a","skills":` + listOf("{}", 1001) + "}", "too-many-skills", "1,000"},
		{"too many misplaced skills", `{"name":"a","skills":[],"capabilities":{"skills":` + listOf("1", 1001) + "}}", "too-many-skills", "1,000"},
		{"too many signatures", `{"name":"a","skills":[],"signatures":` + listOf("{}", 17) + "}", "too-many-signatures", "16"},
		{"HTML", "\n<!doctype html><html>", "html-page", "HTML"},
		{"UTF-16", "\xff\xfe{\x00}\x00", "not-utf8", "UTF-16"},
		{"UTF-16 without a mark", "{\x00}\x00", "not-utf8", "UTF-16"},
		{"syntax", "{\r\n \"é\": nope}", "not-json", "line 2, column 8"},
		{"truncated", `{"name": "a`, "not-json", "ends too soon"},
		{"trailing text", `{} {}`, "not-json", "more text"},
		{"syntax under a secret name", `{"` + githubToken + `": nope}`, "not-json", "line 1"},
		{"array", `[]`, "not-a-card", "an array"},
		{"no name", `{"name": 7, "skills": []}`, "not-a-card", `"name"`},
		{"another protocol's manifest", `{"name": "a", "url": "https://a.com", "capabilities": ["tools"]}`, "not-a-card", `"skills"`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := Parse([]byte(test.body))
			refusal, ok := errors.AsType[*Refusal](err)
			if !ok || refusal.Code != test.code || refusal.Level != LevelError || !strings.Contains(refusal.Message, test.says) {
				t.Fatalf("got %v, want %s saying %q", err, test.code, test.says)
			}
			if !strings.HasSuffix(err.Error(), refusal.Remedy) || strings.Contains(asJSON(t, refusal), githubToken) {
				t.Errorf("the error lacks its remedy or repeats a secret: %v", err)
			}
		})
	}
}

func TestAnyMarkerMakesACard(t *testing.T) {
	for _, marker := range []string{
		`"skills":` + listOf("{}", MaxSkills), `"supportedInterfaces":[]`, `"protocol_version":"0.3"`,
		`"default_input_modes":[]`, `"defaultOutputModes":[]`, `"capabilities":{"streaming":false}`,
	} {
		if _, err := Parse([]byte(`{"name":"a",` + marker + `}`)); err != nil {
			t.Errorf("%.40s: %v", marker, err)
		}
	}
}

func TestContentHashIgnoresOnlySignatures(t *testing.T) {
	hash := func(members string) string { return mustParse(t, edited(t, members)).ContentHash() }
	wantEqual(t, hash(`"signatures": [{"signature": "a"}]`), hash(`"signatures": [{"signature": "b"}]`))
	if hash(`"x": {"signatures": 1}`) == hash(`"x": {"signatures": 2}`) {
		t.Error("a nested member was ignored")
	}
}

func TestFindingsPageListsEveryCode(t *testing.T) {
	page, err := os.ReadFile("../docs/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	own, _, _ := strings.Cut(string(page), "## Signatures")
	documented, defined := map[string]Level{}, map[string]Level{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9-]+)` \\| (\\w+) \\|").FindAllStringSubmatch(own, -1) {
		documented[row[1]] = Level(row[2])
	}
	for _, code := range allCodes {
		defined[code.name] = code.level
	}
	wantEqual(t, documented, defined)
}
