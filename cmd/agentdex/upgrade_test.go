package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/agentdex-project/agentdex/internal/launch"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// A plain pg_restore leaves the database as the release had it, so this is an upgrade in place.
func TestReleasedDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	u := upgrade(t, func(database string) *exec.Cmd {
		return exec.Command(pgRestore(t), "--no-owner", "--exit-on-error", "--dbname", database, releasedBackup)
	})
	// The upgrade may add changes of its own.
	got := u.server.changesAfter(u.Cursor)
	if diff := cmp.Diff(u.Changes, got[:min(len(got), len(u.Changes))]); diff != "" {
		t.Errorf("the feed after the release's cursor (-released +now):\n%s", diff)
	}
	u.checkWhole()
}

func TestReleasedBackupRestoresWhole(t *testing.T) {
	t.Parallel()
	u := upgrade(t, func(database string) *exec.Cmd {
		return launch.Command(binary, "restore", must(filepath.Abs(releasedBackup))(t), "--database-url", database)
	})
	u.checkWhole()
}

// pgRestore looks on PATH, and then beside the server that the tests use.
func pgRestore(t *testing.T) string {
	if path, err := exec.LookPath("pg_restore"); err == nil {
		return path
	}
	conn := must(pgx.Connect(t.Context(), pgtest.Empty(t)))(t)
	defer conn.Close(t.Context())
	var folder string
	if err := conn.QueryRow(t.Context(), `SELECT setting FROM pg_config WHERE name = 'BINDIR'`).Scan(&folder); err != nil {
		t.Fatalf("put pg_restore on PATH: %v", err)
	}
	return filepath.Join(folder, "pg_restore")
}

// upgraded is today's code on the release's data.
type upgraded struct {
	release
	t        *testing.T
	world    *world
	database string
	server   *instance
	// age is how far the stored times were moved.
	age time.Duration
}

// upgrade loads the release's data and starts an API process on it, which does no background work.
func upgrade(t *testing.T, load func(database string) *exec.Cmd) *upgraded {
	u := &upgraded{release: decode[release](t, must(os.ReadFile(releasedAnswers))(t)), t: t, database: pgtest.Empty(t)}
	u.world = newWorld(t, u.flags(u.database)...)
	for host, files := range u.Files {
		for path := range files {
			u.publish(u.world, host, path)
		}
	}
	loadedAt := time.Now()
	if output, err := load(u.database).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	u.moveTimesToThePresent(loadedAt)
	u.server = u.world.serve("--roles=api")
	u.server.token = u.Access.Tokens["admin"]
	return u
}

// moveTimesToThePresent keeps the data from expiring as the backup ages. It leaves the times that loading it wrote.
func (u *upgraded) moveTimesToThePresent(loadedAt time.Time) {
	t, ctx := u.t, u.t.Context()
	u.age = time.Since(u.MadeAt).Truncate(time.Second) - time.Second
	conn := must(pgx.Connect(ctx, u.database))(t)
	defer conn.Close(ctx)
	rows := must(conn.Query(ctx, `SELECT format('UPDATE %1$I SET %2$I = %2$I + $1::interval WHERE %2$I NOT BETWEEN $2 AND now()', table_name, column_name)
		FROM information_schema.columns WHERE table_schema = 'public' AND data_type = 'timestamp with time zone'`))(t)
	for _, update := range must(pgx.CollectRows(rows, pgx.RowTo[string]))(t) {
		must(conn.Exec(ctx, update, u.age, loadedAt))(t)
	}
}

func (u *upgraded) checkWhole() {
	u.compareAnswers("after the upgrade")
	u.refreshListedAgents()
	u.compareAnswers("after each card was fetched again")
	u.checkWebhookSigns()
}

func (u *upgraded) compareAnswers(when string) {
	u.t.Helper()
	ids := map[string]string{}
	for part, agent := range u.Answers.Agents {
		ids[part] = agent.ID
	}
	got := u.server.ask(ids, u.Access.Tokens)
	// The upgrade may add entries of its own.
	got.Audit = got.Audit[max(len(got.Audit)-len(u.Answers.Audit), 0):]
	sameMoment := cmp.Comparer(func(a, b time.Time) bool { return a.Equal(b) || a.Sub(b).Abs() == u.age.Abs() })
	if diff := cmp.Diff(u.Answers, got, sameMoment, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		u.t.Errorf("%s (-released +now):\n%s", when, diff)
	}
}

// refreshListedAgents has the stored addresses and credentials used, on hosts that demand them.
func (u *upgraded) refreshListedAgents() {
	for _, agent := range u.Answers.Agents {
		if agent.Status == "listed" {
			u.server.expect(http.StatusOK, http.MethodPost, "/v1/agents/"+agent.ID+"/refresh", u.server.token, "")
		}
	}
	for _, host := range []string{protectedHost, queryHost} {
		requests := u.world.Host(host).Requests()
		if !slices.ContainsFunc(requests, func(r simhost.Request) bool { return r.Status == http.StatusOK }) {
			u.t.Errorf("%s was not sent its key: %+v", host, requests)
		}
	}
}

func (u *upgraded) checkWebhookSigns() {
	verifier := must(webhooks.NewWebhook(u.Access.WebhookSecret))(u.t)
	var verified syncBuffer
	u.world.Host(hookHost).Handle("/agents", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part of it would not verify
		if err := verifier.Verify(body, r.Header); err != nil {
			u.t.Errorf("the delivery %s: %v", body, err)
		}
		fmt.Fprintf(&verified, "%s\n", body)
	}))
	u.world.serve("--roles=crawler")
	// After a restore, the first delivery says to start again and stands for all changes until then.
	for _, host := range []string{"buoys.test", "beacons.test"} {
		before := verified.String()
		u.world.Host(host).SetCard(simhost.Card(host, "Sea marks", "marine"))
		added := u.server.register(host)
		registrytest.Eventually(u.t, "the webhook hears of "+host, func() bool {
			news := strings.TrimPrefix(verified.String(), before)
			return strings.Contains(news, added.ID) || before == "" && strings.Contains(news, "feed.reset")
		})
	}
}
