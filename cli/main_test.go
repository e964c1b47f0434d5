package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestHelpSucceedsAndMisuseExitsWithTwo(t *testing.T) {
	execute(t, "").exits(0, "Finding agents", "Curating")
	execute(t, "", "check", "--help").exits(0, "$AGENTDEX_STRICT")
	execute(t, "", "serch").exits(2, "agentdex: ", `"search"`)
	execute(t, "", "approve", "abc").exits(2, "<sha256>", "agentdex approve --help")
	execute(t, "", "whoami", "--server", "agents.acme.com").exits(2, "--server must be a URL")
	execute(t, "", "whoami", "--server", "https://me:hunter2@acme.com").exits(2).omits("hunter2")
	execute(t, "", "check", "-", "--egress-proxy", "me:hunter2@proxy").exits(2, "--egress-proxy").omits("hunter2")
	execute(t, "", "check", "-", "--allow-private", "10.0.0.0/8,http://x").exits(2, `--allow-private: "http://x"`)
}

func TestEachFlagHasAVariableWithOneMeaning(t *testing.T) {
	parser, err := kong.New(&Commands{}, kong.DefaultEnvars(variablePrefix))
	must(t, err)
	// These are worded for their commands, and mean the same in each.
	shared := map[string]bool{"AGENTDEX_HOST": true, "AGENTDEX_JWKS": true}
	meanings := map[string]string{}
	must(t, kong.Visit(parser.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok && flag.Name != "help" {
			name := flag.Envs[0]
			if earlier, seen := meanings[name]; !strings.HasPrefix(name, "AGENTDEX_") || seen && earlier != flag.Help && !shared[name] {
				t.Errorf("%s means %q and %q", name, earlier, flag.Help)
			}
			meanings[name] = flag.Help
		}
		return next(nil)
	}))
}

func TestVariablesStandInForFlagsUnlessEmpty(t *testing.T) {
	w := newWorld(t)
	reader, caller := w.Token(auth.Reader)
	t.Setenv("AGENTDEX_SERVER", w.server+"/")
	t.Setenv("AGENTDEX_LIMIT", "")
	t.Setenv("AGENTDEX_TOKEN", "")
	execute(t, "", "whoami").exits(0, "You are anonymous.")
	t.Setenv("AGENTDEX_TOKEN", "")
	t.Setenv("AGENTDEX_ADMIN_TOKEN", registrytest.AdminToken)
	execute(t, "", "whoami").exits(0, "admin")
	t.Setenv("AGENTDEX_TOKEN", reader+"\n")
	execute(t, "", "whoami").exits(0, caller.Subject)
}

func TestAServerThatIsNoRegistryIsNamedAsSuch(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	page := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) }))
	moved := serve(t, http.RedirectHandler(page, http.StatusMovedPermanently))
	for server, want := range map[string]string{stopped.URL: "agentdex serve", page: "not JSON", moved: "to " + page, serve(t, http.NotFoundHandler()): "404"} {
		execute(t, "", "search", "--server", server).exits(1, "no registry answers", "--server", want)
		execute(t, "", "register", "a.com", "b.com", "--server", server).exits(1, "no registry answers").omits("failed")
	}
}

func TestPublishersTextCannotDriveTheTerminal(t *testing.T) {
	const invisible = "\x1b\a\r\b\x7f\u009b\u202e\u200b\U000e0041"
	text := "seen" + invisible + "[2J\nforged line"
	body := edited(t, simhost.Card("evil.com", "x"), map[string]any{
		"name": text, "description": text, "version": text, text: 1, "provider": map[string]string{"organization": text},
		"skills":          []any{map[string]any{"id": text, "name": text, "description": text, "tags": []string{text}}},
		"securitySchemes": map[string]any{text: map[string]string{"type": "apiKey", "in": "header", "name": text}},
	})
	w := newWorld(t)
	agent := w.Submit(auth.Caller{}, "evil.com", body)
	check := func(r result) {
		t.Helper()
		r.exits(0, "seen").omits("\nforged")
		if strings.ContainsAny(r.out+r.errOut, invisible) {
			t.Errorf("%q printed %q", r.args, r.out+r.errOut)
		}
	}
	for _, args := range [][]string{
		{"review"}, {"worklist", "waiting"}, {"register", "evil.com"}, {"curate", agent.ID, "--note", "seen\u202e"}, {"audit"},
		{"search", "--facet", "tag,provider"}, {"show", agent.ID}, {"versions", agent.ID}, {"refresh", agent.ID}, {"tags"}, {"export"},
	} {
		check(w.admin(args...))
		check(w.admin(append(args, "--json")...))
	}
	check(execute(t, string(body), "check", "-"))
	report := execute(t, string(body), "check", "-", "--json")
	check(report)
	if got := decoded[struct{ Agent wire.Agent }](report).Agent.Name; got != agent.Name {
		t.Errorf("escaping changed the name to %q", got)
	}
	execute(t, "", "check", "./a\x1b[2Jb").exits(2).omits("\x1b")
}
