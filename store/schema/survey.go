package schema

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// State is what a database holds, in the schema that the connection creates tables in.
type State struct {
	// Schema is that schema's name.
	Schema string
	// Version is the last migration that VersionTable records as complete, or 0.
	Version int
	// Owned is what agentdex's migrations have created.
	Owned []Object
	// OwnsLegacyTable means that LegacyTable exists, and that no other program can be using it.
	OwnsLegacyTable bool
	// OtherTables names the tables and views of other programs, in any schema.
	OtherTables []string

	// legacy lists the migrations that the first release applied, where Version is 0.
	legacy []int
	// present is all that has a name in Schema, whoever made it.
	present []Object
}

// Survey reads the state of a database, and refuses one that a newer agentdex wrote.
func Survey(ctx context.Context, conn *pgx.Conn) (State, error) {
	var s State
	// One snapshot, because the migration of a process that was just killed may still commit.
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err := pgx.BeginTxFunc(ctx, conn, options, func(tx pgx.Tx) error { return s.read(ctx, tx) })
	return s, err
}

func (s *State) read(ctx context.Context, tx pgx.Tx) (err error) {
	if err := tx.QueryRow(ctx, `SELECT coalesce(current_schema(), '')`).Scan(&s.Schema); err != nil {
		return err
	}
	if s.Schema == "" {
		return errors.New("the search_path names no schema that this user can use: create the schema, or grant USAGE and CREATE on it")
	}
	if s.present, err = presentObjects(ctx, tx); err != nil {
		return err
	}
	if slices.Contains(s.present, Object{Table, VersionTable}) {
		// A dirty version is one that was rolled back.
		err := tx.QueryRow(ctx, `SELECT greatest(max(version - dirty::int), 0) FROM `+VersionTable).Scan(&s.Version)
		if err != nil {
			return err
		}
	}
	if err := RequireKnown(s.Version); err != nil {
		return err
	}
	s.Owned = Owned(s.Version, s.present)
	if s.Version == 0 {
		s.legacy = legacyMigrations(s.present)
	}
	if s.OtherTables, err = otherTables(ctx, tx, append(Names(s.Owned, Table), VersionTable, LegacyTable)); err != nil {
		return err
	}
	s.OwnsLegacyTable, err = s.ownsLegacyTable(ctx, tx)
	return err
}

// presentObjects includes types, since a table's name must be free among them too.
func presentObjects(ctx context.Context, tx pgx.Tx) ([]Object, error) {
	rows, _ := tx.Query(ctx, `
		WITH here AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
		SELECT CASE relkind WHEN 'r' THEN 'TABLE' WHEN 'S' THEN 'SEQUENCE' WHEN 'i' THEN 'INDEX' ELSE 'OTHER' END, relname::text
		FROM pg_class WHERE relnamespace = (TABLE here)
		UNION ALL
		SELECT 'OTHER', typname::text FROM pg_type WHERE typnamespace = (TABLE here) AND typrelid = 0`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Object])
}

// otherTables leaves out what belongs to Postgres and its extensions.
func otherTables(ctx context.Context, tx pgx.Tx, own []string) ([]string, error) {
	rows, _ := tx.Query(ctx, `
		SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
		  AND NOT (n.nspname = current_schema() AND c.relname = ANY($1))
		  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
		ORDER BY 1`, own)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// HasRegistry reports whether any of agentdex's migrations has run.
func (s State) HasRegistry() bool { return len(s.Owned) > 0 }

// RequireFreeNames refuses a database in which another program has a name that a migration still to run needs.
func (s State) RequireFreeNames() error {
	taken := map[string]bool{}
	for _, object := range s.present {
		taken[object.Name] = true
	}
	for _, object := range s.Owned {
		delete(taken, object.Name)
	}
	var clashes []string
	for _, pending := range history()[s.Version+1:] {
		for _, object := range pending.created {
			if taken[object.Name] {
				clashes = append(clashes, object.Name)
			}
		}
	}
	if len(clashes) == 0 {
		return nil
	}
	remedy := "Give agentdex a database of its own, or a schema: run CREATE SCHEMA agentdex, and add search_path=agentdex to the database URL"
	if s.HasRegistry() {
		remedy = "Rename what is in the way, or move the registry to a database or schema of its own with `agentdex backup` and `agentdex restore`"
	}
	return fmt.Errorf("agentdex needs names that something else already has in the schema %s: %s. Nothing was changed. %s",
		s.Schema, ListNames(clashes), remedy)
}
