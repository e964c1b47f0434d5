// Package snippet writes programs that send one message to an agent. Whatever a card says
// reaches them only inside string literals, so they are safe to paste.
package snippet

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card"
)

// Snippet is the call in one language.
type Snippet struct {
	// Language is curl, go, python or javascript.
	Language, Label string
	// Needs says what to install.
	Needs, Code string
}

// Set is the same call in every language.
type Set struct {
	Snippets []Snippet
	// Variables are the environment variables that the snippets read credentials from.
	Variables []Variable
	// Notes say what the snippets cannot do for the reader.
	Notes []string
}

// Variable is one that the reader must set.
type Variable struct{ Name, Meaning string }

//go:embed templates
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"shell": shellQuote, "go": strconv.Quote, "json": jsonQuote,
}).ParseFS(files, "templates/*"))

// Supports reports whether the SDKs speak an interface's binding.
func Supports(endpoint card.Interface) bool {
	return slices.Contains([]string{card.BindingJSONRPC, card.BindingHTTPJSON, card.BindingGRPC}, endpoint.Binding)
}

// For writes the snippets for one of a card's interfaces, which Supports must accept.
func For(agent card.Card, endpoint card.Interface) (Set, error) {
	c, err := newCall(agent, endpoint)
	if err != nil {
		return Set{}, err
	}
	snippets := []Snippet{
		{Language: "curl", Label: "curl", Needs: "For a POSIX shell."},
		{Language: "go", Label: "Go", Needs: "Needs the module github.com/a2aproject/a2a-go/v2."},
		{Language: "python", Label: "Python", Needs: "Needs the package a2a-sdk, 1.0 or later."},
		{Language: "javascript", Label: "JavaScript", Needs: "An ES module for Node. Needs the package @a2a-js/sdk, 1.3 or later."},
	}
	switch {
	case c.GRPC:
		snippets[0].Label = "grpcurl"
		snippets[0].Needs = "For a POSIX shell. Add -proto a2a.proto if the server has no reflection."
		snippets[2].Needs += " Install it with the extra grpc."
		snippets[3].Needs += " Add @grpc/grpc-js and @bufbuild/protobuf."
	case c.ClientCertificate:
		snippets[3].Needs += " Add undici."
	}
	for i, snippet := range snippets {
		var code strings.Builder
		if err := templates.ExecuteTemplate(&code, snippet.Language+".tmpl", c); err != nil {
			return Set{}, fmt.Errorf("writing the %s snippet: %w", snippet.Label, err)
		}
		snippets[i].Code = strings.TrimSpace(code.String())
	}
	return Set{Snippets: snippets, Variables: c.variables, Notes: c.notes}, nil
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// jsonQuote writes a literal that Python and JavaScript read as JSON does.
func jsonQuote(text string) (string, error) {
	quoted, err := jsontext.AppendQuote(nil, text)
	return string(quoted), err
}
