package oidc_test

import (
	"slices"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/auth/oidc/oidctest"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

const callback = "https://registry.test/callback"

var roles = map[string]auth.Role{"*": auth.Reader, "editors": auth.Curator, "builders": auth.Publisher}

func issuerOf(t *testing.T, config oidc.Config) *oidc.Issuer {
	t.Helper()
	issuer, err := oidc.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return issuer
}

func isKind(err error, kind fault.Kind) bool {
	return err != nil && explain.Error(err).Kind == kind
}

func TestGroupsOfABearerTokenGiveItsHighestRole(t *testing.T) {
	server := oidctest.New(t)
	issuer, expires := issuerOf(t, server.Config(roles)), time.Now().Add(time.Minute).Truncate(time.Second)
	for _, test := range []struct {
		claim  any
		groups []string
		role   auth.Role
	}{
		{nil, nil, auth.Reader},
		{[]string{"editors", "", "builders"}, []string{"editors", "builders"}, auth.Curator},
		{"builders", []string{"builders"}, auth.Publisher},
		{map[string]bool{"editors": true}, nil, auth.Reader},
	} {
		caller, err := issuer.Identify(t.Context(), server.Token(oidctest.Claims{Subject: "7", Expires: expires, Other: map[string]any{"groups": test.claim}}))
		if err != nil || caller.Subject != "oidc:7" || caller.Role != test.role || !slices.Equal(caller.Groups, test.groups) || !caller.Expires.Equal(expires) {
			t.Errorf("%v: got %+v, %v", test.claim, caller, err)
		}
	}
}

func TestTokensThatAreNotForThisRegistryAreRefused(t *testing.T) {
	server, other := oidctest.New(t), oidctest.New(t)
	issuer := issuerOf(t, server.Config(roles))
	for name, token := range map[string]string{
		"another audience": server.Token(oidctest.Claims{Subject: "7", Audience: "another-service"}),
		"expired":          server.Token(oidctest.Claims{Subject: "7", Expires: time.Now().Add(-time.Minute)}),
		"no subject":       server.Token(oidctest.Claims{}),
		"another issuer":   server.Token(oidctest.Claims{Subject: "7", Other: map[string]any{"iss": other.URL}}),
		"another key":      other.Token(oidctest.Claims{Subject: "7", Other: map[string]any{"iss": server.URL}}),
		"malformed":        "a.b.c",
	} {
		if caller, err := issuer.Identify(t.Context(), token); !isKind(err, fault.Unauthenticated) || caller.Authenticated() {
			t.Errorf("%s: got %+v, %v", name, caller, err)
		}
	}
	if _, err := oidc.New(oidc.Config{Issuer: server.URL}); err == nil {
		t.Error("an issuer without an audience was accepted")
	}
}

func TestIssuerWithoutMetadataIsUnavailableRatherThanARefusal(t *testing.T) {
	server := oidctest.New(t)
	config := server.Config(roles)
	config.Issuer += "/absent"
	if _, err := issuerOf(t, config).Identify(t.Context(), server.Token(oidctest.Claims{Subject: "7"})); !isKind(err, fault.Unavailable) {
		t.Errorf("got %v", err)
	}
}

func TestSignInNeedsItsOwnStateVerifierAndNonceAndWorksOnce(t *testing.T) {
	server := oidctest.New(t)
	server.SignInAs(oidctest.Claims{Subject: "7", Groups: []string{"editors"}})
	config := server.Config(roles)
	config.Client = nil
	issuer := issuerOf(t, config)
	for name, alter := range map[string]func(*oidc.Login){
		"":         func(*oidc.Login) {},
		"state":    func(l *oidc.Login) { l.State = "other" },
		"verifier": func(l *oidc.Login) { l.Verifier = oidc.NewLogin().Verifier },
		"nonce":    func(l *oidc.Login) { l.Nonce = "other" },
	} {
		login := oidc.NewLogin()
		address, err := issuer.SignInURL(t.Context(), login, callback)
		if err != nil {
			t.Fatal(err)
		}
		back := server.Visit(address).Query()
		alter(&login)
		caller, err := issuer.FinishSignIn(t.Context(), login, callback, back.Get("state"), back.Get("code"))
		if name == "" {
			if err != nil || caller.Role != auth.Curator {
				t.Fatalf("got %+v, %v", caller, err)
			}
			_, err = issuer.FinishSignIn(t.Context(), login, callback, back.Get("state"), back.Get("code"))
		}
		if !isKind(err, fault.Unauthenticated) {
			t.Errorf("with another %q: got %v", name, err)
		}
	}
}
