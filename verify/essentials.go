package verify

import (
	"fmt"
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

// essentials are what a payload must cover to be signed. A signature without them
// would go on holding after someone had changed where calls and credentials go.
type essentials struct {
	hasEndpoint bool
	schemes     []string
	hasAuth     bool
	scopes      map[string]bool
}

// authMembers are the names under which cards of any generation declare their schemes.
var authMembers = []string{"securitySchemes", "security_schemes", "authentication", "auth"}

func essentialsOf(content *jsontree.Value) essentials {
	e := essentials{hasEndpoint: hasEndpoint(content), scopes: scopesOf(content)}
	for _, m := range membersOf(content.Get("securitySchemes")) {
		e.schemes = append(e.schemes, m.Name)
	}
	isPresent := func(name string) bool { return isSet(content.Get(name)) }
	if len(e.schemes) == 0 && slices.ContainsFunc(authMembers, isPresent) {
		// Only the card's reader can tell whether an older member asks for anything.
		document := card.Document{Tree: jsontree.Tree{Root: content}}
		e.hasAuth = len(document.Read(card.Origin{}, card.Signature{}).Card.Auth.Schemes) > 0
	}
	return e
}

// missingFrom names the first essential that a client's reading lacks once omitted is left out, or returns "".
func (e essentials) missingFrom(reading *jsontree.Value, omitted omissions) string {
	if e.hasEndpoint && !hasEndpoint(reading) {
		return "the endpoint"
	}
	signed := map[string]bool{}
	for _, m := range membersOf(reading.Get("securitySchemes")) {
		if !omitted[m.Value] {
			signed[m.Name] = true
		}
	}
	if e.hasAuth && len(signed) == 0 {
		return "the authentication, which is not in a securitySchemes object"
	}
	for _, name := range e.schemes {
		if signed[name] {
			continue
		}
		missing := fmt.Sprintf("the security scheme %q", clip(card.Mask(name)))
		if scheme := reading.Get("securitySchemes").Get(name); scheme.Get("mtlsSecurityScheme") != nil || scheme.Get("type").Str() == "mutualTLS" {
			missing += " (a description in it would be covered)"
		}
		return missing
	}
	scopes := scopesOf(reading)
	for scope := range e.scopes {
		if !scopes[scope] {
			return "the scopes that the card requires"
		}
	}
	return ""
}

func hasEndpoint(content *jsontree.Value) bool {
	hasURL := func(v *jsontree.Value) bool { return v.Get("url").Str() != "" }
	return hasURL(content) || slices.ContainsFunc(itemsOf(content.Get("supportedInterfaces")), hasURL)
}

// scopesOf returns the scopes that the requirements of a card and its skills name, in either generation's shape.
func scopesOf(content *jsontree.Value) map[string]bool {
	scopes := map[string]bool{}
	add := func(list *jsontree.Value) {
		for _, scope := range itemsOf(list) {
			if scope.Str() != "" {
				scopes[scope.Text] = true
			}
		}
	}
	for _, owner := range append([]*jsontree.Value{content}, itemsOf(content.Get("skills"))...) {
		for _, requirement := range slices.Concat(itemsOf(owner.Get("security")), itemsOf(owner.Get("securityRequirements"))) {
			for _, m := range slices.Concat(requirement.Members, membersOf(requirement.Get("schemes"))) {
				add(m.Value)
				add(m.Value.Get("list"))
			}
		}
	}
	return scopes
}
