package gate_test

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func TestMain(m *testing.M) { os.Exit(registrytest.Main(m)) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wrongToken looks like one of the registry's.
func wrongToken() string { return "adx_" + strings.ToLower(rand.Text()) }

// spentGate returns a gate where peer has used up its one wrong token, which does not come back within a test.
func spentGate(t *testing.T, r *registry.Registry) *gate.Gate {
	t.Helper()
	g := gate.New(r.Auth, gate.Options{RateLimit: 0.001})
	if _, err := g.IdentifyToken(t.Context(), peer, nil, "wrong"); explain.Error(err).Kind != fault.Unauthenticated {
		t.Fatalf("the first wrong token gives %v", err)
	}
	return g
}

func revoke(t *testing.T, f *registrytest.Fixture, caller auth.Caller) {
	t.Helper()
	check(t, f.RevokeToken(t.Context(), f.Admin, strings.TrimPrefix(caller.Subject, "token:")))
}

func TestValidSecretsPassWhereWrongOnesAreLimited(t *testing.T) {
	f, ctx := registrytest.New(t, registry.Config{}), t.Context()
	g := spentGate(t, f.Registry)
	named, reader := f.Token(auth.Reader)
	owners, _ := f.Owner("acme.com")
	session, _, err := f.StartSession(ctx, reader)
	check(t, err)

	// The gate meets each for the first time, and then again.
	for range 2 {
		for _, token := range []string{named, owners, registrytest.AdminToken} {
			if caller, err := g.IdentifyToken(ctx, peer, nil, token); err != nil || !caller.Authenticated() {
				t.Errorf("%s gives %+v, %v", token, caller, err)
			}
		}
		if caller, err := g.IdentifySession(ctx, peer, nil, session); err != nil || caller.Subject != reader.Subject {
			t.Errorf("the session gives %+v, %v", caller, err)
		}
	}

	revoke(t, f, reader)
	for _, secret := range []string{"wrong", wrongToken(), strings.Repeat("x", 40), "a.b.c", named, session} {
		_, asToken := g.IdentifyToken(ctx, peer, nil, secret)
		_, asSession := g.IdentifySession(ctx, peer, nil, secret)
		if !isTooMany(asToken) || !isTooMany(asSession) {
			t.Errorf("%s gives %v as a token, and %v as a session", secret, asToken, asSession)
		}
	}
	if _, err := g.IdentifyToken(ctx, "198.51.100.2:1", nil, "wrong"); isTooMany(err) {
		t.Error("another address is limited too")
	}
}

// countTokenQueries puts a view that counts its readers in the place of the tokens table.
func countTokenQueries(t *testing.T, databaseURL string) func() int {
	conn, err := pgx.Connect(t.Context(), databaseURL)
	check(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	_, err = conn.Exec(t.Context(), `CREATE SEQUENCE reads; ALTER TABLE tokens RENAME TO real_tokens;
		CREATE VIEW tokens AS SELECT * FROM real_tokens WHERE (SELECT nextval('reads')) > 0`)
	check(t, err)
	return func() (count int) {
		check(t, conn.QueryRow(t.Context(), `SELECT last_value FROM reads`).Scan(&count))
		return count
	}
}

func TestFloodOfWrongTokensCostsFewQueries(t *testing.T) {
	f := registrytest.New(t, registry.Config{})
	revoked, leaver := f.Token(auth.Reader)
	revoke(t, f, leaver)
	g, queries := spentGate(t, f.Registry), countTokenQueries(t, f.DatabaseURL)
	_, _ = g.IdentifyToken(t.Context(), peer, nil, revoked)
	before, started := queries(), time.Now()

	var flood sync.WaitGroup
	for range 200 {
		flood.Go(func() {
			for _, token := range []string{wrongToken(), revoked, wrongToken(), rand.Text() + rand.Text(), wrongToken()} {
				if _, err := g.IdentifyToken(t.Context(), peer, nil, token); !isTooMany(err) {
					t.Errorf("a wrong token gives %v", err)
				}
			}
		})
	}
	flood.Wait()
	if got, most := queries()-before, int(time.Since(started)/(100*time.Millisecond)); got < 1 || got > most {
		t.Errorf("1,000 wrong tokens cost %d queries, want 1 to %d", got, most)
	}
}

func TestOnlyAShortAdminTokenWaitsItsTurnAmongGuesses(t *testing.T) {
	for adminToken, wantWait := range map[string]time.Duration{
		"hunter2":               101 * 20 * time.Millisecond,
		strings.Repeat("x", 32): 0,
		wrongToken():            0,
	} {
		synctest.Test(t, func(t *testing.T) {
			// None of these tokens needs a database.
			r, err := registry.New(nil, nil, registry.Config{AdminToken: adminToken})
			check(t, err)
			g, started := spentGate(t, r), time.Now()
			var answered atomic.Int32
			for range 100 {
				go func() {
					if _, err := g.IdentifyToken(t.Context(), peer, nil, rand.Text()[:7]); isTooMany(err) {
						answered.Add(1)
					}
				}()
			}
			synctest.Wait()
			caller, err := g.IdentifyToken(t.Context(), peer, nil, adminToken)
			if waited := time.Since(started); err != nil || caller.Role != auth.Admin || waited != wantWait || answered.Load() != 100 {
				t.Errorf("%s gives %+v, %v after %s and %d guesses", adminToken, caller, err, waited, answered.Load())
			}
		})
	}
}

func TestLogNamesTheFlagOnceForAProxyThatIsNotTrusted(t *testing.T) {
	earlier := slog.Default()
	t.Cleanup(func() { slog.SetDefault(earlier) })
	for _, test := range []struct {
		peer, header string
		warnings     int
	}{
		{peer, "X-Forwarded-For", 1}, {peer, "Forwarded", 1}, {peer, "X-Real-Ip", 1}, {peer, "Accept", 0}, {"10.0.0.1:1", "X-Forwarded-For", 0},
	} {
		var log strings.Builder
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		g := gate.New(nil, gate.Options{RateLimit: 100, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}})
		for range 3 {
			_, err := g.EnterFrom(t.Context(), test.peer, http.Header{test.header: {"203.0.113.1"}}, gate.Read)
			check(t, err)
		}
		if got := strings.Count(log.String(), "--trusted-proxy"); got != test.warnings {
			t.Errorf("%+v: the log is %q", test, &log)
		}
	}
}
