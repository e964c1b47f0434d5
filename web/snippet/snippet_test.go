package snippet

import (
	"go/format"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/agentdex-project/agentdex/card"
)

func TestCurlSnippetsReachARealAgent(t *testing.T) {
	for _, s := range scenarios {
		if s.endpoint.Binding != card.BindingGRPC {
			t.Run(s.name, func(t *testing.T) { s.run(t, "curl", filepath.Join(t.TempDir(), "call.sh"), "sh") })
		}
	}
}

// trustTheAgent is built beside a snippet, since SSL_CERT_FILE does not work on every system.
const trustTheAgent = `//go:debug x509usefallbackroots=1
package main

import ("crypto/x509"; "os")

func init() {
	certificate, _ := os.ReadFile(os.Getenv("CURL_CA_BUNDLE"))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	x509.SetFallbackRoots(roots)
}`

func TestGoSnippetsReachARealAgent(t *testing.T) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			roots := filepath.Join(folder, "roots.go")
			if err := os.WriteFile(roots, []byte(trustTheAgent), 0o600); err != nil {
				t.Fatal(err)
			}
			s.run(t, "go", filepath.Join(folder, "main.go"), "go", "run", "-ldflags=-s -w", roots)
		})
	}
}

func TestGoSnippetsAreFormatted(t *testing.T) {
	for _, s := range scenarios {
		s.endpoint.URL = "https://agent.example" + s.endpoint.URL
		code := must(For(cardWith("Hello", s.schemes...), s.endpoint)).code("go") + "\n"
		if formatted := string(must(format.Source([]byte(code)))); formatted != code {
			t.Errorf("%s:\n%s\nwant:\n%s", s.name, code, formatted)
		}
	}
}

func TestTheShellReadsAQuotedWordBackUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"'", `"`, `\`, "$", "`", "(", ")", "!", " ", ";", "#", "*", "a", "é", "echo"}
	var script, want strings.Builder
	for range 500 {
		var word string
		for range random.IntN(12) {
			word += pieces[random.IntN(len(pieces))]
		}
		script.WriteString(`printf '%s\n' ` + shellQuote(word) + "\n")
		want.WriteString(word + "\n")
	}
	if got := string(must(exec.CommandContext(t.Context(), "sh", "-c", script.String()).Output())); got != want.String() {
		t.Errorf("got %q, want %q", got, want.String())
	}
}

func TestCardTextStaysInsideLiterals(t *testing.T) {
	literal := regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`)
	write := func(binding, text string) Set {
		agent := cardWith(text, card.Scheme{Name: text, Type: card.AuthAPIKey, In: "query", Parameter: text})
		agent.Capabilities.Extensions = []card.Extension{{URI: text, Required: true}}
		return must(For(agent, card.Interface{URL: "https://agent.example/?" + text, Binding: binding, ProtocolVersion: text, Tenant: text}))
	}
	for _, binding := range []string{card.BindingJSONRPC, card.BindingHTTPJSON, card.BindingGRPC} {
		plain, odd := write(binding, "word"), write(binding, awkward+"\n\r\x1b[201~\x00\u202e\u2028\u0085 end\\")
		for _, snippet := range odd.Snippets {
			if strings.ContainsFunc(snippet.Code, func(c rune) bool { return !unicode.IsGraphic(c) && c != '\n' && c != '\t' }) {
				t.Errorf("%s holds a control character: %q", snippet.Label, snippet.Code)
			}
			if snippet.Language != "curl" && literal.ReplaceAllString(snippet.Code, "") != literal.ReplaceAllString(plain.code(snippet.Language), "") {
				t.Errorf("the card changed more than the literals of:\n%s", snippet.Code)
			}
		}
	}
}

func TestSnippetsSendWhatTheCardRequires(t *testing.T) {
	key := card.Scheme{Name: "key", Type: card.AuthAPIKey, In: "header", Parameter: "X-Key"}
	optional := cardWith("Hi", key)
	optional.Auth.Requirements = append(optional.Auth.Requirements, card.Requirement{})
	bySkill := cardWith("Hi", key)
	bySkill.Auth.Schemes = append(bySkill.Auth.Schemes, card.Scheme{Name: "oauth", Type: card.AuthOAuth2})
	bySkill.Skills[0].Requirements = []card.Requirement{{AllOf: []card.SchemeUse{{Scheme: "oauth", Scopes: []string{"read"}}}}}
	for _, test := range []struct {
		name            string
		agent           card.Card
		variables, note string
	}{
		{"nothing declared", card.Card{}, "", ""},
		{"anonymous allowed", optional, "", ""},
		{"a skill's own requirement", bySkill, "A2A_TOKEN: an OAuth 2.0 access token, with the scopes read;", ""},
		{"a scheme with no requirement", card.Card{Auth: card.Auth{Schemes: []card.Scheme{key}}}, "A2A_API_KEY: your key for key;", ""},
		{"two keys", cardWith("Hi", key, card.Scheme{Name: "app", Type: card.AuthAPIKey, Parameter: "X-App"}), "A2A_API_KEY: your key for key;A2A_API_KEY_2: your key for app;", ""},
		{"a header that curl would read as a file", cardWith("Hi", card.Scheme{Name: "key", Type: card.AuthAPIKey, Parameter: "@notes.txt"}), "", "cannot send"},
		{"an unknown kind", cardWith("Hi", card.Scheme{Name: "x402", Type: card.AuthUnknown}), "", `"x402"`},
	} {
		set := must(For(test.agent, card.Interface{URL: "https://agent.example", Binding: card.BindingJSONRPC, ProtocolVersion: "1.0"}))
		var variables string
		for _, variable := range set.Variables {
			variables += variable.Name + ": " + variable.Meaning + ";"
		}
		if notes := strings.Join(set.Notes, " "); variables != test.variables || !strings.Contains(notes, test.note) || (notes == "") != (test.note == "") {
			t.Errorf("%s: variables %q and notes %q, want %q and %q", test.name, variables, notes, test.variables, test.note)
		}
	}
}
