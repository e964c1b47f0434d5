package card

import (
	"fmt"
	"strings"
	"testing"
)

// offering writes interfaces, each given as its binding, a space and its address.
func offering(interfaces ...string) string {
	for i, text := range interfaces {
		binding, address, _ := strings.Cut(text, " ")
		interfaces[i] = fmt.Sprintf(`{"url": %q, "protocolBinding": %q, "protocolVersion": "1.0"}`, address, binding)
	}
	return `"supportedInterfaces": [` + strings.Join(interfaces, ",") + `]`
}

func TestEndpointThatLosesTLSIsRisky(t *testing.T) {
	const (
		secure = "JSONRPC https://acme.com/a"
		open   = "JSONRPC http://acme.com/a"
	)
	tests := []struct {
		name, accepted, next string
		risky                bool
	}{
		{"https to http", offering(secure), offering(open), true},
		{"in capitals", offering(secure), offering("JSONRPC HTTP://acme.com/a"), true},
		{"with another binding", offering(secure), offering("HTTP+JSON http://acme.com/b"), true},
		{"older card", asOlder, asOlder + `, "url": "http://agent.acme.com/a2a"`, true},
		{"plaintext added", offering(secure), offering(secure, "HTTP+JSON http://acme.com/b"), true},
		{"plaintext becomes preferred", offering(secure, open), offering(open, secure), true},
		{"binding keeps only plaintext", offering("GRPC acme.com:443", secure, open), offering("GRPC acme.com:443", open), true},
		{"wss to ws", offering(secure, "WS wss://acme.com"), offering(secure, "WS ws://acme.com"), true},
		{"grpcs to grpc", offering("GRPC grpcs://acme.com:9"), offering("GRPC grpc://acme.com:9"), true},
		{"gRPC no longer says TLS", offering("GRPC https://acme.com:50051"), offering("GRPC acme.com:50051"), true},
		{"gRPC leaves port 443", offering("GRPC dns:///acme.com:443"), offering("GRPC acme.com:80"), true},
		{"gRPC newly says plaintext", offering("GRPC acme.com:50051"), offering("GRPC http://acme.com:50051"), true},
		{"gRPC respelled", offering("GRPC https://acme.com"), offering("GRPC acme.com:443"), false},
		{"gRPC added", offering(secure), offering(secure, "GRPC acme.com:50051"), false},
		{"http to https", offering(open), offering(secure), false},
		{"plaintext as before", offering(secure, open), offering("JSONRPC https://acme.com/v2", open), false},
		{"never had TLS", offering(open), offering("JSONRPC http://acme.com/v2"), false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			codes, messages := describeRisks(Risks(readEdited(t, test.accepted), readEdited(t, test.next), "agent.acme.com"))
			if (codes == RiskPlaintext) != test.risky || !test.risky && codes != "" {
				t.Errorf("got %q: %s", codes, messages)
			}
		})
	}
}

func TestAuthenticationURLThatLosesTLSIsRisky(t *testing.T) {
	const schemes = `"securitySchemes": {
		"id": {"openIdConnectSecurityScheme": {"openIdConnectUrl": "https://acme.com/openid"}},
		"o": {"oauth2SecurityScheme": {"oauth2MetadataUrl": "https://acme.com/metadata", "flows": {
			"authorizationCode": {"authorizationUrl": "https://acme.com/authorize", "tokenUrl": "https://acme.com/token", "refreshUrl": "https://acme.com/refresh"},
			"deviceCode": {"deviceAuthorizationUrl": "https://acme.com/device"}}}}}`
	for _, path := range []string{"openid", "metadata", "authorize", "token", "refresh", "device"} {
		next := readEdited(t, strings.Replace(schemes, "https://acme.com/"+path, "http://acme.com/"+path, 1))
		for _, accepted := range []string{schemes, ""} {
			codes, messages := describeRisks(Risks(readEdited(t, accepted), next, "agent.acme.com"))
			if codes != RiskPlaintext || !strings.Contains(messages, "http://acme.com/"+path) {
				t.Errorf("%s: got %q: %s", path, codes, messages)
			}
		}
		wantEqual(t, Risks(next, next, "agent.acme.com"), nil)
	}
}
