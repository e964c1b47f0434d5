package store

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/migrations"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

func emptyDatabase(t *testing.T) (string, queries) {
	t.Parallel()
	url := pgtest.Empty(t)
	conn := must(pgx.Connect(t.Context(), url))
	t.Cleanup(func() { conn.Close(t.Context()) })
	return url, queries{conn}
}

func scripts(direction string) []string {
	names := must(fs.Glob(migrations.Files, "*."+direction+".sql"))
	for i, name := range names {
		names[i] = string(must(migrations.Files.ReadFile(name)))
	}
	return names
}

func isCurrent(t *testing.T, q queries) {
	t.Helper()
	same(t, "the clean version", must(scalar[int](t.Context(), q, `SELECT version FROM agentdex_migrations WHERE NOT dirty`)), len(scripts("up")))
	same(t, "the feed", must(all[Extent](t.Context(), q, `SELECT head, pruned FROM feed`)), []Extent{{}})
	must(q.Tokens(t.Context()))
}

func TestSeveralProcessesMigrateAtOnce(t *testing.T) {
	url, q := emptyDatabase(t)
	var callers errgroup.Group
	for range 6 {
		callers.Go(func() error { return Migrate(t.Context(), url) })
	}
	ok(t, callers.Wait())
	isCurrent(t, q)
}

func TestEachMigrationCanBeUndoneAndRunsAgainAfterAKill(t *testing.T) {
	url, q := emptyDatabase(t)
	ok(t, Migrate(t.Context(), url))
	downs := scripts("down")
	for done := len(downs) - 1; done >= 0; done-- {
		for _, down := range slices.Backward(downs[done:]) {
			ok(t, q.exec(t.Context(), down))
		}
		// A kill leaves the mark of the version that was being applied, and nothing of it.
		ok(t, q.exec(t.Context(), `UPDATE agentdex_migrations SET version = $1, dirty = true`, done+1))
		ok(t, Migrate(t.Context(), url))
		isCurrent(t, q)
	}
}

func TestMigrationThatStopsPartOfTheWayLeavesNothingOfItself(t *testing.T) {
	url, q := emptyDatabase(t)
	ok(t, q.exec(t.Context(), `
		CREATE FUNCTION refuse_changes() RETURNS event_trigger LANGUAGE plpgsql AS
			$$ BEGIN IF to_regclass('changes') IS NOT NULL THEN RAISE 'the disk is full'; END IF; END $$;
		CREATE EVENT TRIGGER refuse_changes ON ddl_command_end EXECUTE FUNCTION refuse_changes()`))
	same(t, "failed", Migrate(t.Context(), url) != nil, true)
	same(t, "dirty, and no earlier table of it", must(scalar[bool](t.Context(), q, `SELECT dirty AND to_regclass('listings') IS NULL FROM agentdex_migrations`)), true)
	ok(t, q.exec(t.Context(), `DROP EVENT TRIGGER refuse_changes`))
	ok(t, Migrate(t.Context(), url))
	isCurrent(t, q)
}

func TestNewerSchemaIsRefused(t *testing.T) {
	url, q := emptyDatabase(t)
	ok(t, Migrate(t.Context(), url))
	ok(t, q.exec(t.Context(), `UPDATE agentdex_migrations SET version = 999`))
	if _, err := Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "newer agentdex") {
		t.Errorf("got %v", err)
	}
}

func TestUnreadableDatabaseURLIsNotQuoted(t *testing.T) {
	if _, err := Open(t.Context(), "postgres://me:se/cret@%/db"); err == nil || strings.Contains(err.Error(), "cret") {
		t.Errorf("got %v", err)
	}
}
