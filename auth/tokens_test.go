package auth_test

import (
	"os"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

func TestTokenAndItsSessionsEndWhenRevokedOrExpired(t *testing.T) {
	r := registrytest.New(t, registry.Config{})
	for name, end := range map[string]func(){
		"revoked": func() { expect.OK(t, r.RevokeToken(t.Context(), r.Admin, "revoked")) },
		"expired": func() { r.Exec(`UPDATE tokens SET expires_at = now() - interval '1 second' WHERE name = 'expired'`) },
	} {
		request := wire.TokenRequest{Name: name, Role: "curator", Groups: []string{"finance"}, ExpiresAt: new(time.Now().Add(time.Hour).Truncate(time.Second))}
		token := expect.Must(r.CreateToken(t.Context(), r.Admin, request))
		session, ends, err := r.StartSession(t.Context(), expect.Must(r.Authenticate(t.Context(), token.Secret)))
		expect.OK(t, err)
		caller := expect.Must(r.SessionCaller(t.Context(), session))
		expect.Same(t, "the session", []any{caller.Subject, caller.Role, caller.Groups, ends}, []any{"token:" + name, auth.Curator, request.Groups, *request.ExpiresAt})
		expect.Fault(t, expect.ErrOf(r.Authenticate(t.Context(), session)), fault.Unauthenticated)
		r.KeptNowhere(token.Secret)
		r.KeptNowhere(session)

		end()
		expect.Fault(t, expect.ErrOf(r.Authenticate(t.Context(), token.Secret)), fault.Unauthenticated)
		expect.Fault(t, expect.ErrOf(r.SessionCaller(t.Context(), session)), fault.Unauthenticated)
		expect.Fault(t, expect.ErrOf(r.CreateToken(t.Context(), r.Admin, request)), fault.Conflict)
	}
	expect.Same(t, "actions", r.Actions("revoked"), []string{"token.create by admin-token", "token.revoke by admin-token"})
}

func TestFirstAdminTokenIsShownOnceAndAConfiguredOneIsTheWayBackIn(t *testing.T) {
	r := registrytest.New(t, registry.Config{})
	db := expect.Must(store.Open(t.Context(), r.DatabaseURL))
	defer db.Close()
	unconfigured := expect.Must(registry.New(db, r.Egress, registry.Config{}))
	var shown []string
	for range 2 {
		expect.OK(t, unconfigured.Auth.EnsureAdminToken(t.Context(), func(secret string) { shown = append(shown, secret) }))
	}
	expect.Same(t, "times shown, role", []any{len(shown), expect.Must(unconfigured.Auth.Authenticate(t.Context(), shown[0])).Role}, []any{1, auth.Admin})
	expect.OK(t, r.RevokeToken(t.Context(), r.Admin, "admin"))
	expect.Fault(t, expect.ErrOf(unconfigured.Auth.Authenticate(t.Context(), shown[0])), fault.Unauthenticated)
}

func TestEndedTokensMakeRoomAndKeepTheirNames(t *testing.T) {
	r := registrytest.New(t, registry.Config{})
	create := func(name string) error {
		return expect.ErrOf(r.CreateToken(t.Context(), r.Admin, wire.TokenRequest{Name: name, Role: "reader"}))
	}
	expect.OK(t, create("first"))
	r.Exec(`INSERT INTO tokens (name, hash, role, created_at) SELECT n, int4send(n), 'reader', now() FROM generate_series(2, $1::integer) n`, auth.MaxTokens)
	expect.Fault(t, create("next"), fault.Conflict, "revoke one")

	expect.OK(t, r.RevokeToken(t.Context(), r.Admin, "first"))
	r.Exec(`UPDATE tokens SET expires_at = now() WHERE name <> 'first'`)
	expect.OK(t, create("next"))
	expect.Same(t, "tokens listed, the first among them", []int{len(expect.Must(r.Tokens(t.Context(), r.Admin))), r.Count(`tokens WHERE name = 'first'`)}, []int{auth.KeptEndedTokens + 1, 0})
	expect.Fault(t, create("first"), fault.Conflict, "has existed")
}
