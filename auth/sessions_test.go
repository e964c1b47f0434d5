package auth_test

import (
	"crypto/sha256"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store"
)

func startSession(t *testing.T, r *registry.Registry, caller auth.Caller) string {
	t.Helper()
	secret, _, err := r.Auth.StartSession(t.Context(), caller)
	if err != nil {
		t.Fatal(err)
	}
	return secret
}

func TestSubjectKeepsItsHundredNewestSessions(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	_, owner := f.Owner("acme.com")
	others := startSession(t, f.Registry, f.Admin)
	var secrets []string
	for range 105 {
		secrets = append(secrets, startSession(t, f.Registry, owner))
	}
	for i, secret := range append(secrets, others) {
		if _, err := f.SessionCaller(t.Context(), secret); (err == nil) != (i >= 5) {
			t.Errorf("session %d gives %v", i, err)
		}
	}
}

func TestAdminTokensSessionEndsWithItAndStoresNoHashOfIt(t *testing.T) {
	f, ctx := registrytest.New(t, registry.Config{}), t.Context()
	secret := startSession(t, f.Registry, f.Admin)
	db := expect.Must(store.Open(ctx, f.DatabaseURL))
	defer db.Close()
	for adminToken, want := range map[string]auth.Role{registrytest.AdminToken: auth.Admin, "another": auth.Anonymous, "": auth.Anonymous} {
		restarted := expect.Must(registry.New(db, f.Egress, registry.Config{AdminToken: adminToken}))
		if caller, err := restarted.Auth.SessionCaller(ctx, secret); caller.Role != want || (err == nil) != (want == auth.Admin) {
			t.Errorf("under the token %q the session gives %+v, %v", adminToken, caller, err)
		}
	}

	conn := expect.Must(pgx.Connect(ctx, f.DatabaseURL))
	defer conn.Close(ctx)
	hash := sha256.Sum256([]byte(registrytest.AdminToken))
	if found := expect.Must(conn.Exec(ctx, `SELECT FROM sessions WHERE token_hash = $1`, hash[:])); found.RowsAffected() > 0 {
		t.Error("the database holds the admin token's hash")
	}
}

func TestSessionEndsAtSignOutOrInTime(t *testing.T) {
	r := registrytest.New(t, registry.Config{})
	for _, end := range []func(string){
		func(session string) { expect.OK(t, r.EndSession(t.Context(), session)) },
		func(string) { r.Exec(`UPDATE sessions SET expires_at = now()`) },
	} {
		session, _, err := r.StartSession(t.Context(), auth.Caller{Subject: "oidc:person", Role: auth.Curator})
		expect.OK(t, err)
		expect.Same(t, "role", expect.Must(r.SessionCaller(t.Context(), session)).Role, auth.Curator)
		end(session)
		expect.Fault(t, expect.ErrOf(r.SessionCaller(t.Context(), session)), fault.Unauthenticated)
	}
	_, _, err := r.StartSession(t.Context(), auth.Caller{})
	expect.Fault(t, err, fault.Unauthenticated)
}
