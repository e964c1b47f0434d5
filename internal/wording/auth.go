package wording

import (
	"cmp"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

// Authentication says what a client must bring to call the agent as a whole.
func Authentication(auth card.Auth) string {
	switch {
	case len(auth.Requirements) > 0:
		return "callers need " + Requirements(auth.Requirements)
	case len(auth.Schemes) > 0:
		return "the card as a whole requires none of its schemes"
	}
	return "none is declared, though the agent may still ask for some"
}

// Requirements lists alternatives, such as "oauth with the scope read, together with key; or no credentials".
func Requirements(requirements []card.Requirement) string {
	alternatives := make([]string, len(requirements))
	for i, requirement := range requirements {
		uses := make([]string, len(requirement.AllOf))
		for j, use := range requirement.AllOf {
			uses[j] = schemeUse(use)
		}
		alternatives[i] = cmp.Or(strings.Join(uses, ", together with "), "no credentials")
	}
	return strings.Join(alternatives, "; or ")
}

func schemeUse(use card.SchemeUse) string {
	if len(use.Scopes) == 1 {
		return use.Scheme + " with the scope " + use.Scopes[0]
	}
	return use.Scheme + Labelled(" with the scopes ", strings.Join(use.Scopes, ", "))
}

var keyPlaces = map[string]string{"query": "query parameter", "cookie": "cookie"}

// Scheme says which credential a scheme stands for, and how it is sent.
func Scheme(scheme card.Scheme) string {
	const asBearer = ", sent as Authorization: Bearer"
	switch scheme.Type {
	case card.AuthNone:
		return "no authentication"
	case card.AuthAPIKey:
		place := cmp.Or(keyPlaces[scheme.In], "header")
		return "an API key" + Labelled(", sent in the "+place+" ", scheme.Parameter)
	case card.AuthHTTP:
		switch scheme.HTTPScheme {
		case "bearer":
			return "a token" + Labelled(" of the format ", scheme.BearerFormat) + asBearer
		case "basic":
			return "a user name and password, sent as Authorization: Basic"
		}
		return "an Authorization header" + Labelled(" of the scheme ", scheme.HTTPScheme)
	case card.AuthOAuth2:
		return "an OAuth 2.0 access token" + asBearer
	case card.AuthOpenID:
		return "an OpenID Connect token" + asBearer
	case card.AuthMTLS:
		return "a TLS client certificate that the provider accepts"
	}
	return "a kind that A2A does not define, so ask the provider"
}

var flows = map[string]string{
	"clientCredentials": "Client credentials: your service trades its own id and secret for a token",
	"authorizationCode": "Authorization code: a person signs in and consents in a browser",
	"deviceCode":        "Device code: a person enters a code on another device",
	"implicit":          "Implicit (deprecated): the browser receives the token",
	"password":          "Password (deprecated): you trade a person's password for a token",
}

// Flow says how an OAuth 2.0 flow gives a token.
func Flow(flow card.Flow) string {
	text := cmp.Or(flows[flow.Type], flow.Type)
	if flow.PKCERequired {
		text += ", with PKCE"
	}
	return text
}
