package store

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/store/pgtest"
	"github.com/agentdex-project/agentdex/store/schema"
)

// legacyTable is what golang-migrate leaves under its default name.
func legacyTable(version int, dirty bool) string {
	return fmt.Sprintf(`
		CREATE TABLE schema_migrations (version bigint NOT NULL PRIMARY KEY, dirty boolean NOT NULL);
		INSERT INTO schema_migrations VALUES (%d, %t);`, version, dirty)
}

// released is the given migrations, as the first release ran them.
func released(versions ...int) string {
	var script strings.Builder
	for _, version := range versions {
		script.WriteString(scripts("up")[version-1])
	}
	return script.String()
}

const otherProgram = `CREATE TABLE invoices (id int);`

// legacyRows changes when the table is replaced or a row is written, even with the same values.
func legacyRows(t *testing.T, q queries) string {
	return must(scalar[string](t.Context(), q, `SELECT coalesce(string_agg(concat(tableoid, xmin, m), ' '), '') FROM schema_migrations m`))
}

func relations(t *testing.T, q queries) []string {
	return must(scalar[[]string](t.Context(), q, `SELECT array_agg(relname::text ORDER BY relname) FROM pg_class WHERE relnamespace = 'public'::regnamespace`))
}

func migrateTogether(t *testing.T, url string) {
	t.Helper()
	var callers errgroup.Group
	for range 3 {
		callers.Go(func() error { return Migrate(t.Context(), url) })
	}
	ok(t, callers.Wait())
}

func TestAnotherProgramsVersionTableIsNeverWritten(t *testing.T) {
	for name, before := range map[string]string{
		"at version 1":                   otherProgram + legacyTable(1, false),
		"at version 3":                   otherProgram + legacyTable(3, false),
		"far ahead":                      otherProgram + legacyTable(20240101, false),
		"dirty, with no table yet":       legacyTable(1, true),
		"of another tool":                released(1, 2, 3) + `CREATE TABLE schema_migrations (version text); INSERT INTO schema_migrations VALUES ('3')`,
		"overwritten from 1":             otherProgram + released(2, 3) + legacyTable(3, false),
		"overwritten from 2":             otherProgram + released(3) + legacyTable(3, false),
		"overwritten, with no table yet": released(2, 3) + legacyTable(3, false),
		"shared with the first release":  otherProgram + released(1, 2, 3) + legacyTable(3, false),
		"shared, from another schema":    `CREATE SCHEMA app; CREATE TABLE app.invoices ();` + released(1, 2, 3) + legacyTable(3, false),
		"shared, and set back":           released(1, 2, 3) + legacyTable(1, false),
		"shared, and moved on":           released(1, 2, 3) + legacyTable(9, true),
	} {
		t.Run(name, func(t *testing.T) {
			url, q := emptyDatabase(t)
			ok(t, q.exec(t.Context(), before))
			rows := legacyRows(t, q)
			migrateTogether(t, url)
			isCurrent(t, q)
			same(t, "agents", must(scalar[int](t.Context(), q, `SELECT count(*) FROM agents`)), 0)
			same(t, "the other program's rows", legacyRows(t, q), rows)
		})
	}
}

func TestNewDatabaseLeavesTheDefaultNameFree(t *testing.T) {
	url, q := emptyDatabase(t)
	ok(t, Migrate(t.Context(), url))
	ok(t, q.exec(t.Context(), legacyTable(999, true)))
	ok(t, Migrate(t.Context(), url))
	isCurrent(t, q)
}

func TestDatabaseOfTheFirstReleaseIsTakenOver(t *testing.T) {
	for name, before := range map[string]string{
		"whole":                  released(1, 2, 3) + legacyTable(3, false),
		"stopped after one":      released(1) + legacyTable(1, false),
		"killed in the second":   released(1) + legacyTable(2, true),
		"killed in the third":    released(1, 2) + legacyTable(3, true),
		"whole but marked dirty": released(1, 2, 3) + legacyTable(3, true),
		"with an extension":      released(1, 2, 3) + legacyTable(3, false) + `CREATE EXTENSION pg_buffercache;`,
	} {
		t.Run(name, func(t *testing.T) {
			url, q := emptyDatabase(t)
			ok(t, q.exec(t.Context(), before+`SELECT setval('agent_seq', 41)`))
			migrateTogether(t, url)
			isCurrent(t, q)
			same(t, "the next agent", must(scalar[int](t.Context(), q, `SELECT nextval('agent_seq')`)), 42)

			// The first release reads this, and refuses any version that it does not know.
			same(t, "the version under the old name", must(scalar[int](t.Context(), q, `SELECT version FROM schema_migrations`)), schema.Latest())
			same(t, "a write under the old name fails", q.exec(t.Context(), `UPDATE schema_migrations SET version = 1`) != nil, true)
			ok(t, q.exec(t.Context(), `DROP VIEW schema_migrations`))
			ok(t, Migrate(t.Context(), url))
		})
	}
}

func TestNameThatAnotherProgramHasIsRefusedAndNothingChanged(t *testing.T) {
	for name, tc := range map[string]struct{ before, clash, remedy string }{
		"a table of the first migration": {`CREATE TABLE agents (id int);` + legacyTable(3, false), "agents", "search_path=agentdex"},
		"tables of a later one":          {`CREATE TABLE sessions (); CREATE TABLE tokens ();` + legacyTable(1, false), "tokens, sessions", "search_path=agentdex"},
		"a type":                         {`CREATE TYPE audit AS ENUM ();` + legacyTable(1, false), "audit", "search_path=agentdex"},
		"the name of a key":              {`CREATE VIEW listing_terms_by_term AS SELECT;` + legacyTable(1, false), "listing_terms_by_term", "search_path=agentdex"},
		"where the first release failed": {`CREATE TABLE settings ();` + released(1, 2) + legacyTable(3, true), "settings", "agentdex backup"},
	} {
		t.Run(name, func(t *testing.T) {
			url, q := emptyDatabase(t)
			ok(t, q.exec(t.Context(), tc.before))
			names, rows := relations(t, q), legacyRows(t, q)
			err := Migrate(t.Context(), url)
			if err == nil || !strings.Contains(err.Error(), ": "+tc.clash+".") || !strings.Contains(err.Error(), tc.remedy) {
				t.Errorf("got %v", err)
			}

			ok(t, q.exec(t.Context(), `CREATE SCHEMA agentdex`))
			ok(t, Migrate(t.Context(), url+"&search_path=agentdex"))
			same(t, "relations", relations(t, q), names)
			same(t, "rows", legacyRows(t, q), rows)
		})
	}
}

// A backup holds the tables and sequences that package schema names, so a migration must create nothing else.
func TestEveryObjectOfTheMigrationsIsKnownByName(t *testing.T) {
	_, q := emptyDatabase(t)
	for i, script := range scripts("up") {
		ok(t, q.exec(t.Context(), script))
		created := must(scalar[[]string](t.Context(), q, `
			SELECT array_agg(name ORDER BY name COLLATE "C") FROM (
				SELECT relname::text FROM pg_class c WHERE relnamespace = 'public'::regnamespace AND relkind <> 'i'
					AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype IN ('a', 'i'))
				UNION ALL SELECT proname::text FROM pg_proc WHERE pronamespace = 'public'::regnamespace
				UNION ALL SELECT typname::text FROM pg_type WHERE typnamespace = 'public'::regnamespace AND typtype IN ('d', 'e', 'r')
			) AS objects (name)`))
		known := schema.Names(schema.Owned(i+1, nil), schema.Table, schema.Sequence)
		same(t, fmt.Sprint("version ", i+1), slices.Sorted(slices.Values(known)), created)
	}
}

type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestWaitForAnotherMigrationIsLogged(t *testing.T) {
	url, lines, earlier := pgtest.Empty(t), make(logLines, 16), slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(lines, nil)))
	defer slog.SetDefault(earlier)
	holder := must(pgx.Connect(t.Context(), url))
	defer holder.Close(t.Context())
	unlock := must(schema.Lock(t.Context(), holder))

	done := make(chan error, 1)
	go func() { done <- Migrate(t.Context(), url) }()
	select {
	case err := <-done:
		t.Fatalf("did not wait: %v", err)
	case line := <-lines:
		if !strings.Contains(line, "waiting for another process") || !strings.Contains(line, fmt.Sprint("postgresPid=", holder.PgConn().PID())) {
			t.Errorf("logged %s", line)
		}
	}
	unlock()
	ok(t, <-done)
}
