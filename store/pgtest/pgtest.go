// Package pgtest gives each test a database of its own, on one real Postgres for the test package.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/store/local"
)

const (
	preparedTemplate = "prepared"
	emptyTemplate    = "template0"
)

var (
	// server is nil until startServer has succeeded.
	server    *local.Server
	template  func() error
	databases atomic.Int64
)

var startServer = sync.OnceValue(func() (err error) {
	server, err = local.Temporary(context.Background(), nil)
	return err
})

// Main runs the tests and returns their exit code; call it from TestMain. Postgres starts when a test first asks for it.
// prepare, which may be nil, fills the template that Database clones.
func Main(m *testing.M, prepare func(ctx context.Context, url string) error) int {
	template = sync.OnceValue(func() error { return buildTemplate(prepare) })
	code := m.Run()
	if server != nil {
		if err := server.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			return 1
		}
	}
	return code
}

// Database returns the URL of a fresh copy of the prepared database, which is dropped when the test ends.
func Database(t testing.TB) string {
	t.Helper()
	requireServer(t)
	if err := template(); err != nil {
		t.Fatalf("pgtest: prepare the template: %v", err)
	}
	return clone(t, preparedTemplate)
}

// Empty returns the URL of a database with nothing in it, which is dropped when the test ends.
func Empty(t testing.TB) string {
	t.Helper()
	requireServer(t)
	return clone(t, emptyTemplate)
}

func requireServer(t testing.TB) {
	t.Helper()
	if template == nil {
		t.Fatal("pgtest: add func TestMain(m *testing.M) { os.Exit(pgtest.Main(m, prepare)) } to this package")
	}
	if err := startServer(); err != nil {
		t.Fatalf("pgtest: %v", err)
	}
}

func buildTemplate(prepare func(ctx context.Context, url string) error) error {
	address, err := create(preparedTemplate, emptyTemplate)
	if err == nil && prepare != nil {
		err = prepare(context.Background(), address)
	}
	if err != nil {
		return err
	}
	// Postgres copies only a database that nobody is connected to.
	return administer("ALTER DATABASE "+preparedTemplate+" ALLOW_CONNECTIONS false",
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"+preparedTemplate+"'")
}

func clone(t testing.TB, source string) string {
	t.Helper()
	name := fmt.Sprintf("test_%d", databases.Add(1))
	address, err := create(name, source)
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := administer("DROP DATABASE " + name + " WITH (FORCE)"); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	return address
}

func create(name, source string) (string, error) {
	address, err := url.Parse(server.URL())
	if err != nil {
		return "", err
	}
	address.Path = "/" + name
	return address.String(), administer("CREATE DATABASE " + name + " TEMPLATE " + source + " STRATEGY FILE_COPY")
}

func administer(statements ...string) (err error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close(ctx)) }()
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}
