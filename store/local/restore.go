package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/store/pgconnect"
	"github.com/agentdex-project/agentdex/store/schema"
)

// Restore loads a backup into a database that holds no registry, in one transaction.
// The migrations make the tables, at the backup's version, and only rows come from the file.
// So a backup fits any supported server and any schema, whichever pg_dump wrote it.
func Restore(ctx context.Context, databaseURL, file string) error {
	return restore(ctx, systemFinder(slog.Default()), databaseURL, file)
}

func restore(ctx context.Context, programs finder, databaseURL, file string) error {
	input, err := os.Open(file)
	if err != nil {
		return fmt.Errorf("cannot read the backup: %w", err)
	}
	defer input.Close()
	reader, err := readerFor(input)
	if err != nil {
		return err
	}
	pgRestore, err := programs.find(ctx, reader)
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	defer pgRestore.close()
	conn, err := pgconnect.Session(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	unlock, err := schema.Lock(ctx, conn)
	if err != nil {
		return err
	}
	defer unlock()
	restored, err := archive{file: input, pgRestore: pgRestore}.restoreInto(ctx, conn)
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	if len(restored.otherTables) > 0 {
		programs.log.Warn("the backup also holds tables that are not the registry's; restore those with pg_restore if you need them",
			"tables", schema.ListNames(restored.otherTables))
	}
	return nil
}

func (a archive) restoreInto(ctx context.Context, conn *pgx.Conn) (contents, error) {
	target, err := schema.Survey(ctx, conn)
	if err != nil {
		return contents{}, err
	}
	if target.HasRegistry() {
		return contents{}, errors.New("the database already holds tables of a registry, and a restore never replaces data. " +
			"Restore into a new --data-dir, or into a newly created database, before `agentdex serve` first runs there")
	}
	if err := target.RequireFreeNames(); err != nil {
		return contents{}, err
	}
	c, err := a.contents(ctx, target.Schema)
	if err != nil {
		return contents{}, err
	}
	return c, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
			return err
		}
		if err := target.Install(ctx, tx, c.version); err != nil {
			return err
		}
		if err := withoutKeys(ctx, tx, c.tables, func() error { return a.load(ctx, tx, c) }); err != nil {
			return err
		}
		if err := markRestored(ctx, tx, c); err != nil {
			return err
		}
		if c.hasLegacyTable {
			return target.RestoreLegacyView(ctx, tx)
		}
		return nil
	})
}

// withoutKeys lets tables load in any order, and faster. The keys are checked when they are added again.
func withoutKeys(ctx context.Context, tx pgx.Tx, tables []string, load func() error) error {
	var drop, add string
	err := tx.QueryRow(ctx, `
		SELECT string_agg(dropping, ';' ORDER BY is_foreign DESC), string_agg(adding, ';' ORDER BY is_foreign) FROM (
			SELECT contype = 'f', format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
			       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
			FROM pg_constraint WHERE contype IN ('f', 'p', 'u') AND conrelid = ANY($1::text[]::regclass[])
		) AS keys (is_foreign, dropping, adding)`, tables).Scan(&drop, &add)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, drop); err != nil {
		return err
	}
	if err := load(); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, add)
	return err
}

// markRestored makes the store start a new feed. It commits with the rows, so that no kill can leave them without it.
func markRestored(ctx context.Context, tx pgx.Tx, c contents) error {
	// A registry that was never migrated as far as its settings has never had a feed either.
	if !slices.Contains(c.tables, "settings") {
		return nil
	}
	_, err := tx.Exec(ctx, `INSERT INTO settings (name, value) VALUES ('restored', '') ON CONFLICT DO NOTHING`)
	return err
}

func (a archive) load(ctx context.Context, tx pgx.Tx, c contents) error {
	missing := slices.Clone(c.tables)
	loadTable := func(header copyHeader, rows io.Reader) error {
		i := slices.Index(missing, header.table)
		if i < 0 {
			return nil
		}
		missing = slices.Delete(missing, i, i+1)
		return replaceRows(ctx, tx, header, rows)
	}
	var sequences []sequenceValue
	err := a.read(ctx, func(s *script) (err error) {
		sequences, err = s.data(c.schema, loadTable)
		return err
	}, "--data-only")
	if err != nil {
		return err
	}
	if len(missing) > 0 {
		return fmt.Errorf("the file lacks the rows of %s. Name one that `agentdex backup` wrote", schema.ListNames(missing))
	}
	return setSequences(ctx, tx, c, sequences)
}

// replaceRows first removes any rows that a migration put in the table.
func replaceRows(ctx context.Context, tx pgx.Tx, header copyHeader, rows io.Reader) error {
	table := pgx.Identifier{header.table}.Sanitize()
	if _, err := tx.Exec(ctx, `TRUNCATE `+table); err != nil {
		return err
	}
	columns := make([]string, len(header.columns))
	for i, name := range header.columns {
		columns[i] = pgx.Identifier{name}.Sanitize()
	}
	statement := fmt.Sprintf(`COPY %s (%s) FROM STDIN (ENCODING '%s')`, table, strings.Join(columns, ", "), header.encoding)
	if _, err := tx.Conn().PgConn().CopyFrom(ctx, rows, statement); err != nil {
		return fmt.Errorf("load %s: %w", header.table, err)
	}
	return nil
}

// setSequences sets the registry's sequences, and no other. Postgres names the sequence of an identity column itself,
// and adds a number where the name is taken, so the two databases may differ in that number.
func setSequences(ctx context.Context, tx pgx.Tx, c contents, values []sequenceValue) error {
	named := schema.Names(schema.Owned(c.version, nil), schema.Sequence)
	for _, v := range values {
		_, err := tx.Exec(ctx, `
			SELECT setval(s.oid, $2, $3) FROM pg_class s
			WHERE s.relkind = 'S' AND (
				s.relname = $1 AND s.oid = ANY($4::text[]::regclass[])
				OR rtrim(s.relname, '0123456789') = rtrim($1, '0123456789')
				   AND s.oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refobjid = ANY($5::text[]::regclass[])))`,
			v.name, v.value, v.called, named, c.tables)
		if err != nil {
			return fmt.Errorf("set %s: %w", v.name, err)
		}
	}
	return nil
}
