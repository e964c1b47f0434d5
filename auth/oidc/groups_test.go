package oidc_test

import (
	"encoding/json"
	"log/slog"
	"maps"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/auth/oidc/oidctest"
)

func tokenWith(t *testing.T, server *oidctest.Issuer, claims string) string {
	t.Helper()
	person := oidctest.Claims{Subject: "7"}
	if err := json.Unmarshal([]byte(claims), &person.Other); err != nil {
		t.Fatal(err)
	}
	return server.Token(person)
}

func TestGroupsClaimIsANameOrAPath(t *testing.T) {
	server := oidctest.New(t)
	for _, test := range []struct {
		path, claims string
		want         auth.Role
	}{
		{"realm_access.roles", `{"realm_access": {"roles": ["editors"]}}`, auth.Curator},
		{"resource_access.agents.acme.test.roles", `{"resource_access": {"agents": {}, "agents.acme.test": {"roles": ["editors"]}}}`, auth.Curator},
		{"https://acme.test/groups", `{"https://acme.test/groups": ["editors"]}`, auth.Curator},
		{"https://acme.test/claims.groups", `{"https://acme.test/claims": {"groups": "editors"}}`, auth.Curator},
		{"a.b", `{"a.b": ["builders"], "a": {"b": ["editors"]}}`, auth.Publisher},
		{"realm_access.roles", `{"realm_access": ["editors"], "roles": ["editors"]}`, auth.Reader},
	} {
		config := server.Config(roles)
		config.GroupsClaim = test.path
		if caller, err := issuerOf(t, config).Identify(t.Context(), tokenWith(t, server, test.claims)); err != nil || caller.Role != test.want {
			t.Errorf("%+v: got %+v, %v", test, caller, err)
		}
	}
}

func TestMissingGroupsAreReported(t *testing.T) {
	server, earlier := oidctest.New(t), slog.Default()
	t.Cleanup(func() { slog.SetDefault(earlier) })
	for _, test := range []struct {
		claims, logged string
		warned         bool
	}{
		{`{"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "https://graph.test/7"}}}`, "too many", true},
		{`{"hasgroups": true}`, "too many", true},
		{`{"realm_access": {"roles": ["editors"]}}`, "lacks the claim", false},
		{`{"groups": [], "_claim_names": {"address": "src1"}, "_claim_sources": {"src1": {}}}`, "", false},
	} {
		var log strings.Builder
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		issuer := issuerOf(t, server.Config(roles))
		for range 3 {
			caller, err := issuer.Identify(t.Context(), tokenWith(t, server, test.claims))
			if err != nil || caller.Role != auth.Reader || (caller.Warning != "") != test.warned {
				t.Errorf("%s: got %+v, %v", test.claims, caller, err)
			}
		}
		if lines := strings.Count(log.String(), "\n"); lines != min(len(test.logged), 1) || !strings.Contains(log.String(), test.logged) {
			t.Errorf("%s: the log is %q", test.claims, &log)
		}
	}
}

func TestRolesAreReadWhateverAGroupsNameHolds(t *testing.T) {
	type mapping = map[string]auth.Role
	const reader, curator, admin = auth.Reader, auth.Curator, auth.Admin
	for list, want := range map[string]mapping{
		"*=reader,platform=curator,":                      {"*": reader, "platform": curator},
		"ops=curator, dev = admin , * =reader":            {"ops": curator, "dev": admin, "*": reader},
		"dc=admin,ou=reader":                              {"dc": admin, "ou": reader},
		"CN=Ops,OU=Groups,DC=acme,DC=com=curator":         {"CN=Ops,OU=Groups,DC=acme,DC=com": curator},
		"cn=admin,ou=reader,dc=acme=curator":              {"cn=admin,ou=reader,dc=acme": curator},
		"a=reader,CN=A, DC=x=admin,CN=B=curator,b=reader": {"a": reader, "CN=A, DC=x": admin, "CN=B": curator, "b": reader},
		"Sales, Europe=reader,team=a,env=prod=admin":      {"Sales, Europe": reader, "team=a,env=prod": admin},
		`CN=Smith\, Jo,DC=acme=admin`:                     {`CN=Smith\, Jo,DC=acme`: admin, "CN=Smith, Jo,DC=acme": admin},
		`x=admin\,y=reader,ACME\ops=curator`:              {`x=admin\,y`: reader, "x=admin,y": reader, `ACME\ops`: curator},
		"platform":                                        nil,
		"=reader":                                         nil,
		"a=reader,b":                                      nil,
		"a=raeder,b=admin":                                nil,
		"CN=Ops,DC=acme,DC=com=ops":                       nil,
	} {
		if got, err := oidc.ParseRoles([]string{list}); !maps.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s gives %v, %v", list, got, err)
		}
	}
}

func TestEveryoneGetsNoRoleFromASharedIssuer(t *testing.T) {
	for issuer, isShared := range map[string]bool{
		"https://token.actions.githubusercontent.com":                   true,
		"https://Token.Actions.GitHubUserContent.com:443/":              true,
		"https://gitlab.com":                                            true,
		"https://accounts.google.com.":                                  true,
		"https://www.facebook.com":                                      true,
		"https://login.microsoftonline.com/common/v2.0":                 true,
		"https://login.microsoftonline.com/Organizations":               true,
		"https://login.microsoftonline.com/consumers/v2.0":              true,
		"https://sts.windows.net/9188040d-6c67-4c5b-b112-36a304b66dad/": true,

		"https://token.actions.githubusercontent.com/acme":                            false,
		"https://gitlab.acme.test":                                                    false,
		"https://login.microsoftonline.com/11111111-2222-3333-4444-555555555555/v2.0": false,
	} {
		// New makes no request.
		if _, err := oidc.New(oidc.Config{Issuer: issuer, Audience: "agentdex", Roles: roles}); (err != nil) != isShared {
			t.Errorf("%s gives %v", issuer, err)
		}
		if _, err := oidc.New(oidc.Config{Issuer: issuer, Audience: "agentdex", Roles: map[string]auth.Role{"acme": auth.Reader}}); err != nil {
			t.Errorf("%s with a named group gives %v", issuer, err)
		}
	}
}
