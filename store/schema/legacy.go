package schema

import (
	"context"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5"
)

// legacyViewComment also marks the view as agentdex's.
const legacyViewComment = "Tells agentdex releases that predate " + VersionTable + " to refuse this database. Drop it to free the name."

// ownsLegacyTable takes any doubt to mean that the table is another program's.
func (s State) ownsLegacyTable(ctx context.Context, tx pgx.Tx) (bool, error) {
	var isOwnView, looksRight bool
	err := tx.QueryRow(ctx, `
		SELECT coalesce(bool_or(obj_description(c.oid, 'pg_class') = $2), false),
		       coalesce(bool_or(c.relkind = 'r' AND pg_has_role(c.relowner, 'USAGE') AND '{version bigint,dirty boolean}' = ARRAY(
		           SELECT attname || ' ' || atttypid::regtype FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum)), false)
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = current_schema() AND c.relname = $1`, LegacyTable, legacyViewComment).Scan(&isOwnView, &looksRight)
	if err != nil || isOwnView {
		return isOwnView, err
	}
	applied := len(s.legacy)
	if !looksRight || applied == 0 || len(s.OtherTables) > 0 {
		return false, nil
	}
	if skippedSome := s.legacy[applied-1] != applied; skippedSome {
		return false, nil
	}
	var agrees bool
	err = tx.QueryRow(ctx, `SELECT count(*) = 1 AND bool_and($1 IN (version, version - dirty::int)) FROM `+LegacyTable, applied).Scan(&agrees)
	return agrees, err
}

// Adopt moves a database of the first release to VersionTable, in one transaction, and does nothing to any other.
// The tables show which migrations ran, since LegacyTable may hold another program's version. The caller holds the Lock.
func (s State) Adopt(ctx context.Context, conn *pgx.Conn) error {
	if len(s.legacy) == 0 {
		return nil
	}
	err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if err := s.Install(ctx, tx, LegacyVersion); err != nil {
			return err
		}
		if !s.OwnsLegacyTable {
			return nil
		}
		if _, err := tx.Exec(ctx, `DROP TABLE `+LegacyTable); err != nil {
			return err
		}
		return createLegacyView(ctx, tx)
	})
	if err == nil && !s.OwnsLegacyTable && slices.Contains(s.present, Object{Table, LegacyTable}) {
		slog.Warn("left " + LegacyTable + " alone, as another program may use it. " +
			"An earlier agentdex may have overwritten that program's version there: check it, and do not start the earlier agentdex again")
	}
	return err
}

// Install runs the migrations up to version that have not run, in a database that has no Version yet.
func (s State) Install(ctx context.Context, tx pgx.Tx, version int) error {
	for next := 1; next <= version; next++ {
		if slices.Contains(s.legacy, next) {
			continue
		}
		if _, err := tx.Exec(ctx, history()[next].script); err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, `
		CREATE TABLE IF NOT EXISTS `+VersionTable+` (version bigint PRIMARY KEY, dirty boolean NOT NULL);
		DELETE FROM `+VersionTable)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO `+VersionTable+` VALUES ($1, false)`, version)
	return err
}

// RestoreLegacyView adds the view that Adopt leaves, unless another program has the name or may want it.
func (s State) RestoreLegacyView(ctx context.Context, tx pgx.Tx) error {
	taken := slices.ContainsFunc(s.present, func(o Object) bool { return o.Name == LegacyTable })
	if taken || len(s.OtherTables) > 0 {
		return nil
	}
	return createLegacyView(ctx, tx)
}

// createLegacyView shows the first release the true version, so that it asks for a newer agentdex and writes nothing.
func createLegacyView(ctx context.Context, tx pgx.Tx) error {
	// DISTINCT makes the view read-only.
	_, err := tx.Exec(ctx, `
		CREATE VIEW `+LegacyTable+` AS SELECT DISTINCT version, dirty FROM `+VersionTable+`;
		COMMENT ON VIEW `+LegacyTable+` IS '`+legacyViewComment+`'`)
	return err
}
