//go:build unix && faults

package pgconnect_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/store/local"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m, nil)) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bounce starts PgBouncer in front of a database, and returns the URL that leads through it.
func bounce(t *testing.T, databaseURL string, settings ...string) string {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		t.Fatalf("install pgbouncer: %v", err)
	}
	server, err := pgconn.ParseConfig(databaseURL)
	check(t, err)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, free.Close())
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	check(t, os.WriteFile(file, fmt.Appendf(nil, `[databases]
registry = host=%s port=%d dbname=%s user=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
%s
`, server.Host, server.Port, server.Database, server.User, free.Addr().(*net.TCPAddr).Port, strings.Join(settings, "\n")), 0o600))

	cmd := exec.Command(program, file)
	if os.Geteuid() == 0 {
		// PgBouncer refuses root, and only the account that runs Postgres can reach its socket.
		cmd.Args = append(cmd.Args, "--user", "postgres")
	}
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	url := fmt.Sprintf("postgres://anyone@%s/registry?sslmode=disable", free.Addr())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		conn, err := pgconn.Connect(t.Context(), url)
		if err == nil {
			check(t, conn.Close(t.Context()))
			return url
		}
		if time.Now().After(deadline) {
			t.Fatalf("PgBouncer did not start: %v", err)
		}
	}
}

func connect(t *testing.T, url string) *pgconn.PgConn {
	conn, err := pgconn.Connect(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func value(t *testing.T, conn *pgconn.PgConn, query string) string {
	results, err := conn.Exec(t.Context(), query).ReadAll()
	check(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

// keepBusy runs other clients' queries until the test ends.
func keepBusy(t *testing.T, url string, clients int) {
	var running sync.WaitGroup
	for range clients {
		conn := connect(t, url)
		running.Go(func() {
			for t.Context().Err() == nil {
				_, _ = conn.Exec(context.Background(), `SELECT pg_sleep(random() / 500)`).ReadAll()
			}
		})
	}
	t.Cleanup(running.Wait)
}

// warm leaves the pool with several idle server connections.
func warm(t *testing.T, url string) {
	var running sync.WaitGroup
	for range 4 {
		conn := connect(t, url)
		running.Go(func() { _, _ = conn.Exec(t.Context(), `SELECT pg_sleep(0.1)`).ReadAll() })
	}
	running.Wait()
}

func wantRefusal(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "PgBouncer") || !strings.Contains(err.Error(), "pool_mode=session") {
		t.Fatalf("got %v", err)
	}
}

func TestPoolerThatSharesSessionsIsRefusedAndLeftAsItWas(t *testing.T) {
	for _, mode := range []string{"transaction", "statement"} {
		for name, tc := range map[string]struct{ size, rotation, busy int }{
			"idle":                   {size: 20},
			"idle, of one":           {size: 1},
			"idle, in rotation":      {size: 4, rotation: 1},
			"idle, two in rotation":  {size: 2, rotation: 1},
			"busy":                   {size: 20, busy: 4},
			"busy, with a queue":     {size: 2, busy: 6},
			"busy, in a short cycle": {size: 3, rotation: 1, busy: 1},
		} {
			t.Run(mode+" "+name, func(t *testing.T) {
				direct := pgtest.Empty(t)
				url := bounce(t, direct, "pool_mode = "+mode, fmt.Sprint("default_pool_size = ", tc.size), fmt.Sprint("server_round_robin = ", tc.rotation))
				warm(t, url)
				keepBusy(t, url, tc.busy)
				for range 25 {
					wantRefusal(t, store.Migrate(t.Context(), url))
				}
				wantRefusal(t, local.Backup(t.Context(), url, filepath.Join(t.TempDir(), "backup")))
				left := value(t, connect(t, url), `SELECT (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')
					+ (SELECT count(*) FROM pg_prepared_statements) + (SELECT count(*) FROM pg_tables WHERE schemaname = 'public')`)
				if left != "0" {
					t.Errorf("%s locks, statements or tables were left", left)
				}
			})
		}
	}
}

func TestFullPoolIsRefusedWithoutHanging(t *testing.T) {
	url := bounce(t, pgtest.Empty(t), "pool_mode = transaction", "default_pool_size = 1")
	value(t, connect(t, url), `BEGIN; SELECT 1`)
	wantRefusal(t, store.Migrate(t.Context(), url))
}

func TestPoolerInSessionModeWorks(t *testing.T) {
	direct := pgtest.Empty(t)
	url := bounce(t, direct, "pool_mode = session")
	keepBusy(t, url, 3)
	for range 5 {
		db, err := store.Open(t.Context(), url)
		check(t, err)
		check(t, db.Ping(t.Context()))
		db.Close()
	}
	file := filepath.Join(t.TempDir(), "backup")
	check(t, local.Backup(t.Context(), url, file))
	check(t, local.Restore(t.Context(), bounce(t, pgtest.Empty(t), "pool_mode = session"), file))
}

func TestRequestThatASessionPoolHasNoRoomForFailsByName(t *testing.T) {
	direct := pgtest.Empty(t)
	url := bounce(t, direct, "pool_mode = session", "default_pool_size = 4")
	db, err := store.Open(t.Context(), url)
	check(t, err)
	defer db.Close()
	// Each read keeps its connection while it waits for the table, until the pooler has none left to give.
	value(t, connect(t, direct), `BEGIN; LOCK blocks; SELECT 1`)
	waiting, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	failures := make(chan error, 5)
	for range cap(failures) {
		go func() {
			_, err := db.Blocks(waiting, "", 1)
			failures <- err
		}()
	}
	if err := <-failures; !store.IsUnavailable(err) || !strings.Contains(err.Error(), "pool_size") {
		t.Errorf("got %v", err)
	}
}
