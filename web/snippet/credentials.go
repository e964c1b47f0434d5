package snippet

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/agentdex-project/agentdex/card"
)

// secret is a header or a query parameter whose value is Prefix and then an environment variable.
type secret struct{ Name, Prefix, Variable string }

// Escaped is the name as a query string holds it.
func (s secret) Escaped() string { return strings.ReplaceAll(url.QueryEscape(s.Name), "+", "%20") }

type credentials struct {
	Headers, Query    []secret
	ClientCertificate bool

	variables []Variable
	notes     []string
}

// maxSchemes bounds the credentials of one snippet.
const maxSchemes = 8

func (c *credentials) note(text string) { c.notes = append(c.notes, text) }

// requirement chooses what to meet: nothing where that is allowed, and else the first alternative.
func requirement(auth card.Auth, skill card.Skill) []card.SchemeUse {
	alternatives := skill.Requirements
	if len(alternatives) == 0 {
		alternatives = auth.Requirements
	}
	switch {
	case slices.ContainsFunc(alternatives, func(r card.Requirement) bool { return len(r.AllOf) == 0 }):
		return nil
	case len(alternatives) > 0:
		return alternatives[0].AllOf
	case len(auth.Schemes) > 0 && !slices.Contains(auth.Types, card.AuthNone):
		return []card.SchemeUse{{Scheme: auth.Schemes[0].Name}}
	}
	return nil
}

func (c *credentials) authenticate(auth card.Auth, skill card.Skill, isGRPC bool) {
	uses := requirement(auth, skill)
	if len(uses) > maxSchemes {
		c.note(fmt.Sprintf("The card asks for %d credentials at once. The snippets send the first %d.", len(uses), maxSchemes))
		uses = uses[:maxSchemes]
	}
	for _, use := range uses {
		i := slices.IndexFunc(auth.Schemes, func(scheme card.Scheme) bool { return scheme.Name == use.Scheme })
		if i < 0 || !c.add(auth.Schemes[i], use.Scopes, isGRPC) {
			c.note(fmt.Sprintf("The card also asks for %q, which these snippets cannot send. Ask the provider how to.", card.Cut(card.Plain(use.Scheme), 100)))
		}
	}
}

// add reports whether it could tell how to send a scheme.
func (c *credentials) add(scheme card.Scheme, scopes []string, isGRPC bool) bool {
	var scoped string
	if len(scopes) > 0 {
		scoped = ", with the scopes " + card.Plain(strings.Join(scopes, ", "))
	}
	switch scheme.Type {
	case card.AuthAPIKey:
		return c.addKey(scheme, isGRPC)
	case card.AuthOAuth2:
		return c.addHeader("Authorization", "Bearer ", Variable{"A2A_TOKEN", "an OAuth 2.0 access token" + scoped})
	case card.AuthOpenID:
		return c.addHeader("Authorization", "Bearer ", Variable{"A2A_TOKEN", "a token from the OpenID Connect provider" + scoped})
	case card.AuthHTTP:
		name := cmp.Or(scheme.HTTPScheme, "bearer")
		variable := Variable{"A2A_TOKEN", "your token" + scoped}
		if name == "basic" {
			variable = Variable{"A2A_BASIC", "your user:password, in Base64"}
		}
		return isToken(name) && c.addHeader("Authorization", strings.ToUpper(name[:1])+name[1:]+" ", variable)
	case card.AuthMTLS:
		if !c.ClientCertificate {
			c.ClientCertificate = true
			c.variables = append(c.variables, Variable{"A2A_CERT_FILE", "the path of your client certificate, in PEM"}, Variable{"A2A_KEY_FILE", "the path of its private key"})
		}
		return true
	}
	return false
}

func (c *credentials) addKey(scheme card.Scheme, isGRPC bool) bool {
	name := card.Plain(scheme.Parameter)
	variable := Variable{"A2A_API_KEY", "your key for " + card.Cut(card.Plain(scheme.Name), 100)}
	switch scheme.In {
	case "query":
		if name == "" || isGRPC {
			return false
		}
		c.Query = append(c.Query, secret{Name: name, Variable: c.declare(variable)})
		return true
	case "cookie":
		return isToken(name) && c.addHeader("Cookie", name+"=", variable)
	}
	return c.addHeader(name, "", variable)
}

func isToken(text string) bool { return httpguts.ValidHeaderFieldName(text) }

// protocolHeaders are those that a snippet may write itself.
var protocolHeaders = []string{"content-type", "a2a-version", "a2a-extensions", "x-a2a-extensions"}

func (c *credentials) addHeader(name, prefix string, variable Variable) bool {
	taken := slices.ContainsFunc(c.Headers, func(header secret) bool { return strings.EqualFold(header.Name, name) })
	if taken || !isToken(name) || slices.Contains(protocolHeaders, strings.ToLower(name)) {
		return false
	}
	c.Headers = append(c.Headers, secret{Name: name, Prefix: prefix, Variable: c.declare(variable)})
	return true
}

// declare returns a variable's name. The card has no say in it, or it could ask for the reader's other secrets.
func (c *credentials) declare(variable Variable) string {
	if slices.ContainsFunc(c.variables, func(v Variable) bool { return v.Name == variable.Name }) {
		variable.Name = fmt.Sprintf("%s_%d", variable.Name, len(c.variables)+1)
	}
	c.variables = append(c.variables, variable)
	return variable.Name
}
