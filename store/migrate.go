package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/agentdex-project/agentdex/migrations"
)

// Migrate applies the migrations that a database lacks. Any number of processes may call it at once,
// and one that is killed part of the way leaves nothing to repair.
func Migrate(ctx context.Context, databaseURL string) error {
	config, err := parseURL(databaseURL)
	if err != nil {
		return err
	}
	// golang-migrate locks each of its calls, but reading the version and acting on it take several.
	guard, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return fmt.Errorf("connect to Postgres: %w", err)
	}
	defer guard.Close(ctx)
	if encoding := guard.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s, which cannot hold every card: create it with ENCODING 'UTF8'", encoding)
	}
	if _, err := guard.Exec(ctx, `SELECT pg_advisory_lock($1, 0)`, lockMigration); err != nil {
		return fmt.Errorf("wait for other migrations: %w", err)
	}

	db := stdlib.OpenDB(*config.ConnConfig)
	defer db.Close()
	driver, err := migratepgx.WithInstance(db, &migratepgx.Config{})
	if err != nil {
		return fmt.Errorf("prepare migrations: %w", err)
	}
	defer driver.Close()
	if err := migrateUp(atomicDriver{driver}); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

func migrateUp(driver database.Driver) error {
	known, err := fs.Glob(migrations.Files, "*.up.sql")
	if err != nil {
		return err
	}
	version, dirty, err := driver.Version()
	if err != nil {
		return err
	}
	if version > len(known) {
		return fmt.Errorf("its schema is version %d, and this agentdex knows only up to %d: run a newer agentdex", version, len(known))
	}
	if dirty {
		if version--; version == 0 {
			version = database.NilVersion
		}
		if err := driver.SetVersion(version, false); err != nil {
			return err
		}
	}
	source, err := iofs.New(migrations.Files, ".")
	if err != nil {
		return err
	}
	migrator, err := migrate.NewWithInstance("iofs", source, "pgx5", driver)
	if err != nil {
		return err
	}
	if err := migrator.Up(); !errors.Is(err, migrate.ErrNoChange) {
		return err
	}
	return nil
}

// atomicDriver clears the dirty mark in the migration's own transaction,
// so that a dirty version is always one that was rolled back.
type atomicDriver struct{ database.Driver }

func (d atomicDriver) Run(migration io.Reader) error {
	return d.Driver.Run(io.MultiReader(migration, strings.NewReader("\n;UPDATE schema_migrations SET dirty = false")))
}
