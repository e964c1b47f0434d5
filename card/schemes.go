package card

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

var authSpellings = spellings[AuthType]{
	AuthNone:   {"public", "anonymous", "noAuth"},
	AuthAPIKey: {"x-api-key", "apiKeyAuth", "apiKeyHeader", "apiToken"},
	AuthHTTP:   {"bearer", "bearerAuth", "bearerToken", "httpBearer", "jwt", "basic", "basicAuth", "httpBasic", "digest"},
	AuthOAuth2: {"oauth", "oauth2.0", "oauth2.1"},
	AuthOpenID: {"oidc", "openid"},
	AuthMTLS:   {"mutualTLS"},
}

// schemeWrappers are the members that give a scheme its type from A2A 1.0 on.
var schemeWrappers = []struct {
	name     string
	authType AuthType
}{
	{"apiKeySecurityScheme", AuthAPIKey}, {"httpAuthSecurityScheme", AuthHTTP}, {"oauth2SecurityScheme", AuthOAuth2},
	{"openIdConnectSecurityScheme", AuthOpenID}, {"mtlsSecurityScheme", AuthMTLS},
}

// variant returns an object's member of the given name, which the JS SDK writes as {union: {"$case": name, "value": member}}.
func (r *reader) variant(object *node, union, name string) *node {
	wrapper := object.field(union)
	if member := object.field(name); member.present() || wrapper.value.Get("$case").Str() != name {
		return member
	}
	r.used(wrapper)
	r.add(codeSchemeShape, wrapper, `The "$case" wrapper is the JS SDK's form in memory, not the A2A wire format.`)
	return wrapper.field("value")
}

// scheme reads one security scheme, in any generation's shape.
func (r *reader) scheme(name string, n *node) Scheme {
	for _, known := range schemeWrappers {
		if body := r.variant(n, "scheme", known.name); body.is(jsontree.Object) {
			if r.generation != generation10 && body.parent == n && !n.field("type").present() {
				r.add(codeSchemeShape, n, "The scheme %s has the shape of A2A 1.0, in an older card.", quoted(name))
			}
			return r.schemeOfType(name, known.authType, "", body)
		}
	}
	named := n.field("type").or(n.field("scheme")).or(n)
	word := named.scalar()
	authType, known := authSpellings.find(word)
	switch {
	case !known:
		authType = AuthUnknown
		named.mark(markDropped)
	case r.generation == generation10:
		r.add(codeSchemeShape, n, "The scheme %s has the OpenAPI shape of A2A 0.3, in a 1.0 card.", quoted(name))
	case !slices.Contains([]string{"apiKey", "http", "oauth2", "openIdConnect", "mutualTLS"}, n.field("type").scalar()):
		r.add(codeSchemeShape, n, "The scheme %s has no standard type, and was read as %s.", quoted(name), authType)
	}
	return r.schemeOfType(name, authType, word, n)
}

var authURLFields = []string{"authorizationUrl", "deviceAuthorizationUrl", "tokenUrl", "refreshUrl", "openIdConnectUrl", "oauth2MetadataUrl"}

// schemeFields are the members that some generation's schema has at some depth of a scheme.
var schemeFields = slices.Concat(authURLFields, flowTypes,
	[]string{"type", "description", "name", "in", "location", "scheme", "bearerFormat", "flows", "scopes", "pkceRequired", "$case"})

// checkUnread finds what another client could take from a scheme that is written in several shapes at once.
func (r *reader) checkUnread(n *node) {
	for child := range n.children() {
		if text := child.scalar(); text != "" && !r.authURLs[text] && indexOfName(authURLFields, child.token) >= 0 {
			r.add(codeUnreadAuthURL, child, "The URL %s is in a part of the scheme that was not read.", quoteURL(text))
		}
		r.checkUnread(child)
		if child.value.Mark == 0 && (indexOfName(schemeFields, child.token) >= 0 || isSchemeWrapper(child.token)) {
			child.value.Mark = markKnown | markDropped
		}
	}
}

func isSchemeWrapper(name string) bool { return strings.HasSuffix(name, "SecurityScheme") }

// schemeOfType reads a scheme's details. word is how the publisher named its type.
func (r *reader) schemeOfType(name string, authType AuthType, word string, n *node) Scheme {
	s := Scheme{Name: name, Type: authType, Description: r.text(n.field("description"))}
	need := func(field *node) *node {
		if r.isLegacyAuth {
			return field
		}
		return r.required(field)
	}
	switch authType {
	case AuthAPIKey:
		header := n.extra("header", "headerName", "apiKeyHeader")
		place := need(n.field("location").or(n.field("in")))
		s.Parameter = r.text(need(n.field("name").or(header)))
		if s.In = r.readAs(place, strings.ToLower(r.text(place))); s.In == "" && header.present() {
			s.In = "header"
		}
		if s.In == "query" {
			r.add(codeKeyInQuery, place, "The scheme %s takes its API key in the query, where logs keep it.", quoted(name))
		}
	case AuthHTTP:
		s.BearerFormat = r.text(n.field("bearerFormat"))
		if s.HTTPScheme = impliedHTTPScheme(word); s.HTTPScheme == "" {
			stated := need(n.field("scheme"))
			s.HTTPScheme = r.readAs(stated, strings.ToLower(r.text(stated)))
		}
	case AuthOAuth2:
		s.MetadataURL = r.authURL(n.field("oauth2MetadataUrl"))
		if s.Flows = r.flows(n); s.Flows == nil && !r.isLegacyAuth {
			r.add(codeMissingField, n.field("flows"), "The OAuth scheme %s has no flow that can be read.", quoted(name))
		}
	case AuthOpenID:
		s.MetadataURL = r.authURL(need(n.field("openIdConnectUrl")))
	case AuthUnknown:
		r.add(codeUnreadableScheme, n, "The scheme %s is of no type that A2A defines, so clients cannot tell what to bring.", quoted(name))
	}
	return s
}

func impliedHTTPScheme(word string) string {
	word = strings.ToLower(word)
	for _, scheme := range []string{"bearer", "basic", "digest"} {
		if strings.Contains(word, scheme) {
			return scheme
		}
	}
	if word == "jwt" {
		return "bearer"
	}
	return ""
}

func (r *reader) authURL(n *node) string {
	r.authURLs[n.scalar()] = true
	link := r.link(n, codeUnusableAuthURL)
	if link != "" && !strings.HasPrefix(strings.ToLower(link), "https:") {
		r.add(codeInsecureAuthURL, n, "The value of %s is %s, so credentials would travel unencrypted.", n, quoteURL(link))
	}
	return link
}

var flowTypes = []string{"authorizationCode", "clientCredentials", "deviceCode", "implicit", "password"}

func (r *reader) flows(scheme *node) (flows []Flow) {
	byType := scheme.field("flows")
	for _, flowType := range flowTypes {
		if n := r.variant(byType, "flow", flowType); n.is(jsontree.Object) {
			flows = append(flows, r.flow(flowType, n))
		}
	}
	r.checkMembers(byType, flowTypes...)
	if flows != nil || !scheme.extra("tokenUrl", "authorizationUrl").present() {
		return flows
	}
	// Swagger 2 writes its one flow in the scheme itself.
	r.add(codeSchemeShape, scheme, `The OAuth flow is written in the scheme itself, not under "flows".`)
	flowType := "clientCredentials"
	if scheme.extra("authorizationUrl").present() {
		flowType = "authorizationCode"
	}
	stated := scheme.extra("flow", "grantType").scalar()
	if i := indexOfName(flowTypes, stated); i >= 0 {
		flowType = flowTypes[i]
	}
	return []Flow{r.flow(flowType, scheme.signedPart())}
}

func (r *reader) flow(flowType string, n *node) Flow {
	flow := Flow{
		Type:                   flowType,
		AuthorizationURL:       r.authURL(n.field("authorizationUrl")),
		DeviceAuthorizationURL: r.authURL(n.field("deviceAuthorizationUrl")),
		TokenURL:               r.authURL(n.field("tokenUrl")),
		RefreshURL:             r.authURL(n.field("refreshUrl")),
		PKCERequired:           r.flag(n.field("pkceRequired")),
	}
	if flowType == "implicit" || flowType == "password" {
		r.add(codeDeprecatedFlow, n, "The %s flow is deprecated, since it exposes credentials.", flowType)
	}
	if flowType != "implicit" {
		r.required(n.field("tokenUrl"))
	}
	scopes := n.field("scopes")
	r.expect(scopes, jsontree.Object)
	for scope := range scopes.children() {
		if scopes.is(jsontree.Object) {
			flow.Scopes = append(flow.Scopes, Scope{Name: scope.token, Description: r.text(scope)})
		} else if name := cmp.Or(scope.scalar(), scope.extra("name").scalar()); name != "" {
			flow.Scopes = append(flow.Scopes, Scope{Name: name})
		}
	}
	return flow
}
