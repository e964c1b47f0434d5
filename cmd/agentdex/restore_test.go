//go:build unix

package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/launch"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

// inbox is a webhook's other end. It notes each event once, as "type agent", and fails where two share an id.
type inbox struct {
	mu     sync.Mutex
	byID   map[string]string
	events []string
}

func (w *world) inbox(host, path, secret string) *inbox {
	box, verifier := &inbox{byID: map[string]string{}}, must(webhooks.NewWebhook(secret))(w.t)
	w.Host(host).Handle(path, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct {
			Type string
			Data wire.Change
		}
		body, _ := io.ReadAll(r.Body) // a part of it would not verify
		if err := verifier.Verify(body, r.Header); err != nil || json.Unmarshal(body, &event) != nil {
			w.t.Errorf("the delivery %s cannot be verified: %v", body, err)
		}
		box.mu.Lock()
		defer box.mu.Unlock()
		id, text := r.Header.Get("Webhook-Id"), event.Type+" "+event.Data.AgentID
		if earlier, repeated := box.byID[id]; !repeated {
			box.byID[id], box.events = text, append(box.events, text)
		} else if earlier != text {
			w.t.Errorf("%q and %q share the id %s", earlier, text, id)
		}
	}))
	return box
}

// expect waits for the next events.
func (box *inbox) expect(t *testing.T, want ...string) {
	t.Helper()
	registrytest.Eventually(t, "the webhook has "+want[len(want)-1], func() bool {
		box.mu.Lock()
		defer box.mu.Unlock()
		return len(box.events) >= len(want)
	})
	box.mu.Lock()
	defer box.mu.Unlock()
	if diff := cmp.Diff(want, box.events); diff != "" {
		t.Fatalf("the webhook's events (-want +got):\n%s", diff)
	}
	box.events = nil
}

func (w *world) registerMarine(server *instance, host string) string {
	w.Host(host).SetCard(simhost.Card(host, host, "marine"))
	return server.register(host).ID
}

func (i *instance) latestCursor() string {
	return readAs[wire.ChangePage](i, "/v1/changes?cursor=latest").NextCursor
}

func mustRun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Args[0], err, output)
	}
}

// wipe empties a database that processes are connected to.
func wipe(t *testing.T, database string) {
	conn := must(pgx.Connect(t.Context(), database))(t)
	defer conn.Close(t.Context())
	registrytest.Eventually(t, "the database is empty", func() bool {
		_, err := conn.Exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid();
			DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
		return err == nil // it can lose a deadlock
	})
}

// A process whose connections were cut may fail a request for each.
func (i *instance) awaitStatus(status int, path string) {
	i.t.Helper()
	inARow := 0
	registrytest.Eventually(i.t, path+" gives "+http.StatusText(status), func() bool {
		if got, _ := i.get(path, i.token); got != status {
			inARow = 0
		}
		inARow++
		return inARow > 20
	})
}

func TestRestoreStartsANewFeed(t *testing.T) {
	t.Parallel()
	for name, restore := range map[string]func(t *testing.T, file, database string){
		"by agentdex": func(t *testing.T, file, database string) {
			mustRun(t, launch.Command(binary, "restore", file, "--database-url", database))
		},
		"by pg_restore": func(t *testing.T, file, database string) {
			mustRun(t, exec.Command(pgRestore(t), "--no-owner", "--exit-on-error", "--dbname", database, file))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database, file := pgtest.Empty(t), filepath.Join(t.TempDir(), "registry.dump")
			w := newWorld(t, "--database-url", database, "--admin-token", adminToken, "--no-probe")
			running, paused := w.serve(), w.serve("--roles=api")
			t.Cleanup(paused.Kill)
			hook := decode[wire.Webhook](t, running.expect(http.StatusCreated, http.MethodPost, "/v1/webhooks", adminToken, `{"url": "https://hooks.test/in"}`))
			box := w.inbox("hooks.test", "/in", hook.Secret)
			kept := w.registerMarine(running, "kept.test")
			box.expect(t, "agent.added "+kept)
			cursors := []string{running.latestCursor()}
			running.run("backup", file, "--database-url", database)
			box.expect(t, "agent.added "+w.registerMarine(running, "lost.test"))

			for _, host := range []string{"first.test", "second.test"} {
				paused.found("tag=marine")
				cursors = append(cursors, running.latestCursor())
				must(0, paused.Process.Signal(syscall.SIGSTOP))(t)
				wipe(t, database)
				restore(t, file, database)
				for _, cursor := range cursors {
					running.awaitStatus(http.StatusGone, "/v1/changes?cursor="+cursor)
				}
				added := w.registerMarine(running, host)
				box.expect(t, "feed.reset ", "agent.added "+added)

				must(0, paused.Process.Signal(syscall.SIGCONT))(t)
				paused.awaitStatus(http.StatusOK, "/v1/agents")
				for _, server := range []*instance{running, paused} {
					if got := server.found("tag=marine"); got != kept+" "+added {
						t.Fatalf("a replica finds %q, want %q", got, kept+" "+added)
					}
				}
			}
		})
	}
}

func TestReleasedBackupStartsANewFeedUnderARunningProcess(t *testing.T) {
	t.Parallel()
	released, database := decode[release](t, must(os.ReadFile(releasedAnswers))(t)), pgtest.Empty(t)
	w := newWorld(t, released.flags(database)...)
	server := w.serve("--roles=api")
	server.token = released.Access.Tokens["admin"]
	wipe(t, database)
	mustRun(t, launch.Command(binary, "restore", must(filepath.Abs(releasedBackup))(t), "--database-url", database))
	server.awaitStatus(http.StatusGone, "/v1/changes?cursor="+released.Cursor)
	if server.found("") == "" {
		t.Error("the process finds none of the backup's agents")
	}
	conn := must(pgx.Connect(t.Context(), database))(t)
	defer conn.Close(t.Context())
	registrytest.Eventually(t, "the backup's webhook is encrypted", func() bool {
		var sealed bool
		return conn.QueryRow(t.Context(), `SELECT bool_and(secret IS NULL) FROM webhooks`).Scan(&sealed) == nil && sealed
	})
}

func TestReleasedBackupStartsANewFeedAndKeepsItsWebhooksMaker(t *testing.T) {
	t.Parallel()
	u := upgrade(t, func(database string) *exec.Cmd {
		return launch.Command(binary, "restore", must(filepath.Abs(releasedBackup))(t), "--database-url", database)
	})
	u.server.expect(http.StatusGone, http.MethodGet, "/v1/changes?cursor="+u.Cursor, u.server.token, "")
	hooks := readAs[struct{ Webhooks []wire.Webhook }](u.server, "/v1/webhooks").Webhooks
	if len(hooks) != 1 || hooks[0].CreatedBy != "token:admin" || hooks[0].Paused {
		t.Fatalf("the webhooks are %+v", hooks)
	}
	entries := readAs[wire.AuditPage](u.server, "/v1/audit?subject="+hooks[0].ID).Entries
	if !slices.ContainsFunc(entries, func(e wire.AuditEntry) bool { return e.Detail == "https://"+hookHost }) {
		t.Errorf("the audit log has more or less than the webhook's origin: %+v", entries)
	}
}
