package view

import (
	"cmp"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

var flowNames = map[string]string{
	"authorizationCode": "authorization code",
	"clientCredentials": "client credentials",
	"deviceCode":        "device code",
}

// authentication says what a client must bring, and then what each scheme is.
func authentication(auth card.Auth) []string {
	if len(auth.Schemes) == 0 && len(auth.Requirements) == 0 {
		return []string{"none is declared"}
	}
	lines := []string{cmp.Or(labelled("callers need ", requirementNames(auth.Requirements)), "the card as a whole requires no scheme")}
	for _, scheme := range auth.Schemes {
		lines = append(lines, scheme.Name+": "+describeScheme(scheme))
	}
	return lines
}

func requirementNames(requirements []card.Requirement) string {
	alternatives := make([]string, len(requirements))
	for i, requirement := range requirements {
		uses := make([]string, len(requirement.AllOf))
		for j, use := range requirement.AllOf {
			uses[j] = use.Scheme + remark(labelled("scopes ", list(use.Scopes)))
		}
		alternatives[i] = cmp.Or(strings.Join(uses, " and "), "nothing")
	}
	return strings.Join(alternatives, ", or ")
}

func describeScheme(s card.Scheme) string {
	switch s.Type {
	case card.AuthNone:
		return "no authentication"
	case card.AuthAPIKey:
		return "an API key" + labelled(" in the ", s.In) + labelled(" as ", s.Parameter)
	case card.AuthHTTP:
		if s.HTTPScheme == "bearer" {
			return "a bearer token" + remark(s.BearerFormat)
		}
		return "HTTP " + s.HTTPScheme + " authentication"
	case card.AuthOAuth2:
		flows := make([]string, len(s.Flows))
		for i, flow := range s.Flows {
			flows[i] = cmp.Or(flowNames[flow.Type], flow.Type) + labelled(" at ", cmp.Or(flow.TokenURL, flow.AuthorizationURL))
		}
		return "an OAuth 2.0 token" + labelled(", by ", strings.Join(flows, " or "))
	case card.AuthOpenID:
		return "an OpenID Connect token" + labelled(", discovered at ", s.MetadataURL)
	case card.AuthMTLS:
		return "a TLS client certificate"
	default:
		return "a scheme that could not be read"
	}
}
