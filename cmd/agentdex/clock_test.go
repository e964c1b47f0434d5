package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/auth/oidc/oidctest"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// skewedDatabase is a database whose clock the test sets. Its own now() and clock_timestamp() hide Postgres's.
type skewedDatabase struct {
	t    *testing.T
	url  string
	conn *pgx.Conn
}

func newSkewedDatabase(t *testing.T, skew time.Duration) *skewedDatabase {
	d := &skewedDatabase{t: t, url: pgtest.Empty(t)}
	d.conn = must(pgx.Connect(t.Context(), d.url))(t)
	t.Cleanup(func() { d.conn.Close(context.Background()) })
	must(d.conn.Exec(t.Context(), `CREATE SCHEMA skewed;
		CREATE TABLE skewed.clock AS SELECT interval '0' AS skew;
		CREATE FUNCTION skewed.now() RETURNS timestamptz STABLE RETURN pg_catalog.now() + (SELECT skew FROM skewed.clock);
		CREATE FUNCTION skewed.clock_timestamp() RETURNS timestamptz RETURN pg_catalog.clock_timestamp() + (SELECT skew FROM skewed.clock);
		ALTER DATABASE `+d.conn.Config().Database+` SET search_path = public, skewed, pg_catalog`))(t)
	d.pass(skew)
	return d
}

// pass moves the clock.
func (d *skewedDatabase) pass(span time.Duration) {
	must(d.conn.Exec(d.t.Context(), `UPDATE skewed.clock SET skew = skew + $1`, span))(d.t)
}

func (d *skewedDatabase) world(flags ...string) *world {
	return newWorld(d.t, append(flags, "--database-url", d.url, "--admin-token", adminToken, "--rate-limit=0", "--no-probe")...)
}

func (d *skewedDatabase) isNow(what string, moment time.Time) {
	d.t.Helper()
	var now time.Time
	if err := d.conn.QueryRow(d.t.Context(), `SELECT skewed.now()`).Scan(&now); err != nil {
		d.t.Fatal(err)
	}
	if gap := now.Sub(moment); gap.Abs() > time.Minute {
		d.t.Fatalf("%s is %v before the database's present", what, gap)
	}
}

// awaitCheck returns an agent once it has been checked again.
func (i *instance) awaitCheck(last wire.Agent) (agent wire.Agent) {
	i.t.Helper()
	registrytest.Eventually(i.t, "the card is checked", func() bool {
		agent = decode[wire.Agent](i.t, i.expect(http.StatusOK, http.MethodGet, "/v1/agents/"+last.ID, i.token, ""))
		return !agent.Crawl.LastCheckedAt.Equal(last.Crawl.LastCheckedAt)
	})
	return agent
}

func requestsFor(host *simhost.Host, path string) (n int) {
	for _, request := range host.Requests() {
		if request.Path == path {
			n++
		}
	}
	return n
}

func TestScheduleFollowsTheDatabasesClock(t *testing.T) {
	for name, skew := range map[string]time.Duration{"ahead": 50 * time.Hour, "behind": -50 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := newSkewedDatabase(t, skew)
			w := database.world()
			api, host := w.serve(), w.Host("tides.example")
			host.SetCard(simhost.Card("tides.example", "Tides"))
			agent := api.register("tides.example")
			database.isNow("the registration", agent.CreatedAt)

			for range 3 {
				database.pass(2 * time.Hour)
				agent = api.awaitCheck(agent)
				database.isNow("the check", agent.Crawl.LastCheckedAt)
			}
			if fetches := requestsFor(host, card.WellKnownPath); fetches != 4 {
				t.Errorf("a registration and three polls took %d fetches", fetches)
			}
		})
	}
}

func TestTokensExpireByTheDatabasesClockAndJWTsAndCookiesByTheirHolders(t *testing.T) {
	for name, skew := range map[string]time.Duration{"ahead": 50 * time.Hour, "behind": -50 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database, issuer := newSkewedDatabase(t, skew), oidctest.New(t)
			api := serve(t, "--database-url", database.url, "--rate-limit=0", "--oidc-issuer", issuer.URL, "--oidc-audience", oidctest.Audience, "--oidc-role=*=admin")
			jwt := issuer.Token(oidctest.Claims{Subject: "7"})
			request := fmt.Sprintf(`{"name":"brief","role":"reader","expiresAt":%q}`, time.Now().Add(skew+time.Hour).Format(time.RFC3339))
			token := decode[wire.NewToken](t, api.expect(http.StatusCreated, http.MethodPost, "/v1/tokens", jwt, request)).Secret
			api.expect(http.StatusOK, http.MethodGet, "/v1/me", token, "")

			for what, secret := range map[string]string{"token": token, "JWT": jwt} {
				browser := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
				response := must(browser.PostForm(api.URL+"/signin", url.Values{"token": {secret}}))(t)
				response.Body.Close()
				cookies := response.Cookies()
				if len(cookies) != 1 || time.Until(cookies[0].Expires).Round(10*time.Minute) != time.Hour {
					t.Errorf("signing in with a %s that has an hour left gives %s and %v", what, response.Status, cookies)
				}
			}

			database.pass(2 * time.Hour)
			registrytest.Eventually(t, "the token expires", func() bool {
				status, _, _ := api.try(http.MethodGet, "/v1/me", token, "")
				return status == http.StatusUnauthorized
			})
		})
	}
}
