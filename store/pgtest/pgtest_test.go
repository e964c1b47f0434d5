package pgtest_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/store/pgtest"
)

func TestMain(m *testing.M) {
	os.Exit(pgtest.Main(m, func(ctx context.Context, url string) error {
		// Left open: a careless prepare must not block the copies.
		conn, err := pgx.Connect(ctx, url)
		if err == nil {
			_, err = conn.Exec(ctx, "CREATE TABLE once (id int PRIMARY KEY)")
		}
		return err
	}))
}

func exec(t *testing.T, url, statement string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err == nil {
		_, err = conn.Exec(t.Context(), statement)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestParallelTestsGetSeparatePreparedDatabases(t *testing.T) {
	for i := range 6 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			exec(t, pgtest.Database(t), "INSERT INTO once VALUES (1)")
		})
	}
}

func TestEmptyDatabaseIsNotPrepared(t *testing.T) {
	exec(t, pgtest.Empty(t), "CREATE TABLE once ()")
}

func TestDatabaseIsDroppedThoughStillInUse(t *testing.T) {
	var url string
	t.Run("user", func(t *testing.T) {
		url = pgtest.Database(t)
		exec(t, url, "SELECT 1")
	})
	if _, err := pgx.Connect(t.Context(), url); err == nil {
		t.Error("the database outlived its test")
	}
}
