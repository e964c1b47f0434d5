package card

import "testing"

const (
	flowBody  = `{"tokenUrl": "https://acme.com/token", "scopes": {"read": "Read tides"}}`
	wireOAuth = `{"oauth2SecurityScheme": {"flows": {"clientCredentials": ` + flowBody + `}}}`
	caseOAuth = `{"scheme": {"$case": "oauth2SecurityScheme", "value": {"flows": {"flow": {"$case": "clientCredentials", "value": ` + flowBody + `}}}}}`
	oauthRead = `"type":"oauth2","flows":[{"type":"clientCredentials","tokenUrl":"https://acme.com/token","scopes":[{"name":"read","description":"Read tides"}]}]`
)

func requiring(scheme string) string {
	return `"securitySchemes": {"s": ` + scheme + `}, "securityRequirements": [{"schemes": {"s": {"list": []}}}]`
}

func olderRequiring(scheme string) string {
	return asOlder + `, "securitySchemes": {"s": ` + scheme + `}, "security": [{"s": []}]`
}

func TestSchemesOfEveryShapeAreRead(t *testing.T) {
	const key = `"type":"apiKey","in":"header","parameter":"X-Key"`
	flow := func(name, tokenURL string) string {
		return olderRequiring(`{"type": "oauth2", "flows": {"` + name + `": {"tokenUrl": "` + tokenURL + `", "scopes": {}}}}`)
	}
	testDeviations(t, []deviation{
		{"1.0 key", requiring(`{"apiKeySecurityScheme": {"location": "header", "name": "X-Key"}}`), key, ""},
		{"0.3 key", olderRequiring(`{"type": "apiKey", "in": "header", "name": "X-Key"}`), key, ""},
		{"1.0 HTTP and OpenID", protected, `"httpScheme":"bearer"},{"name":"id","type":"openIdConnect","metadataUrl":"https://login.idp.com/conf"`, ""},
		{"1.0 mutual TLS", requiring(`{"mtlsSecurityScheme": {}}`), `"types":["mtls"]`, ""},
		{"0.3 mutual TLS", olderRequiring(`{"type": "mutualTLS"}`), `"types":["mtls"]`, ""},
		{"1.0 OAuth", requiring(wireOAuth), oauthRead, ""},
		{"$case", requiring(caseOAuth), oauthRead, "security-shape"},
		{"1.0 shape in an older card", olderRequiring(wireOAuth), oauthRead, "security-shape"},
		{"OpenAPI shape in a 1.0 card", requiring(`{"type": "apiKey", "in": "header", "name": "X-Key"}`), key, "security-shape"},
		{"both shapes", requiring(`{"type": "oauth2", "flows": {"clientCredentials": ` + flowBody + `}, ` + wireOAuth[1:]), oauthRead, ""},
		{"both shapes, at odds", requiring(`{"type": "oauth2", "flows": {"password": {"tokenUrl": "https://other.org"}}, ` + wireOAuth[1:]), oauthRead, "unread-auth-url"},
		{"bearer as a type", olderRequiring(`{"type": "Bearer"}`), `"type":"http","httpScheme":"bearer"`, "security-shape"},
		{"flat flow", olderRequiring(`{"type": "oauth2", "flow": "client_credentials", ` + flowBody[1:]), oauthRead, "security-shape"},
		{"list of schemes", asOlder + `, "securitySchemes": [{"type": "apiKey", "in": "header", "name": "X-Key"}]`, `"name":"apiKey",` + key, "unused-scheme wrong-type"},
		{"key in the query", olderRequiring(`{"type": "apiKey", "in": "query", "name": "k"}`), `"in":"query"`, "api-key-in-query"},
		{"password flow", flow("password", "https://acme.com/t"), `"type":"password"`, "deprecated-flow"},
		{"implicit flow", flow("implicit", ""), `"type":"implicit"`, "deprecated-flow"},
		{"token URL without TLS", flow("deviceCode", "http://acme.com/t"), `"tokenUrl":"http://acme.com/t"`, "insecure-auth-url"},
		{"script as token URL", flow("deviceCode", "javascript:1"), `{"type":"deviceCode"}`, "unusable-auth-url"},
		{"0.1 schemes", `"authentication": {"schemes": ["Bearer", "api-key"], "credentials": null}`, `"types":["apiKey","http"]`, "legacy-authentication"},
		{"home-made scheme", `"auth": {"type": "api_key", "header": "X-Key"}`, key, "legacy-authentication"},
		{"0.1 beside the standard", requiring(wireOAuth) + `, "authentication": {"schemes": ["none"]}`, `"types":["oauth2"]`, "legacy-authentication"},
	})
}

func TestOnlyADeclaredAbsenceReadsAsNoAuthentication(t *testing.T) {
	const none, unknown = `"types":["none"]`, `"types":["unknown"]`
	testDeviations(t, []deviation{
		{"empty members", `"securitySchemes": {}, "securityRequirements": []`, none, ""},
		{"empty alternative", requiring(wireOAuth) + `, "securityRequirements": [{"schemes": {"s": {}}}, {}]`, `"types":["none","oauth2"]`, ""},
		{"type none", olderRequiring(`{"type": "none"}`), none, "security-shape"},
		{"0.1 public", `"authentication": {"schemes": ["public"]}`, none, "legacy-authentication"},
		{"0.1 empty", `"authentication": {"schemes": []}`, none, "legacy-authentication"},
		{"optional", `"authentication": {"schemes": ["basic"], "required": false}`, `"types":["none","http"]`, "legacy-authentication"},
		{"declared and not required", `"securitySchemes": {"s": ` + wireOAuth + `}`, `"types":["oauth2"]`, "unused-scheme"},
		{"unknown type", olderRequiring(`{"type": "wallet"}`), unknown, "unreadable-scheme"},
		{"empty scheme", requiring(`{}`), unknown, "unreadable-scheme"},
		{"null scheme", requiring(`null`), unknown, "unreadable-scheme"},
		{"schemes as a boolean", `"securitySchemes": true`, unknown, "unreadable-scheme unused-scheme wrong-type"},
		{"undeclared", `"securityRequirements": [{"schemes": {"s": {}}}]`, unknown, "undeclared-scheme"},
		{"unreadable requirement", `"securityRequirements": [7]`, unknown, "undeclared-scheme wrong-type"},
		{"0.1 unknown", `"authentication": {"schemes": ["wallet"]}`, unknown, "legacy-authentication unreadable-scheme"},
		{"demanded and not named", `"authentication": {"required": true, "schemes": []}`, unknown, "legacy-authentication unreadable-scheme"},
		{"extended card", `"capabilities": {"extendedAgentCard": true}`, none, "extended-card-without-auth"},
	})
}

func TestRequirementsKeepAlternativesAndScopes(t *testing.T) {
	const schemes = `"securitySchemes": {"m": {"mtlsSecurityScheme": {}}, "s": ` + wireOAuth + `}, `
	const read = `"requirements":[{"allOf":[{"scheme":"m"},{"scheme":"s","scopes":["read"]}]},{"allOf":[{"scheme":"m"}]}]`
	const current = `"securityRequirements": [{"schemes": {"s": {"list": ["read"]}, "m": {}}}, {"schemes": {"m": {}}}]`
	testDeviations(t, []deviation{
		{"1.0", schemes + current, read, ""},
		{"0.3 field", schemes + `"security": [{"s": ["read"], "m": []}, {"m": []}]`, read, "security-shape"},
		{"no wrapper", schemes + `"securityRequirements": [{"s": ["read"], "m": []}, {"m": []}]`, read, "security-shape"},
		{"on a skill", schemes + `"skills": [{"id": "a", "name": "A", "description": "D", "tags": [], ` + current + `}]`, read + `}],"interfaces"`, ""},
		{"undeclared scope", requiring(wireOAuth) + `, "securityRequirements": [{"schemes": {"s": {"list": ["write"]}}}]`, `"scopes":["write"]`, "undeclared-scope"},
		{"a scheme named schemes", asOlder + `, "securitySchemes": {"schemes": {"type": "mutualTLS"}}, "security": [{"schemes": []}]`, `"allOf":[{"scheme":"schemes"}]`, ""},
	})
}
