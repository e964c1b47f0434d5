package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	migratepgx "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/agentdex-project/agentdex/migrations"
	"github.com/agentdex-project/agentdex/store/pgconnect"
	"github.com/agentdex-project/agentdex/store/schema"
)

// Migrate applies the migrations that a database lacks. Any number of processes may call it at once,
// and one that is killed part of the way leaves nothing to repair. It writes no table of another program.
func Migrate(ctx context.Context, databaseURL string) error {
	guard, err := pgconnect.Session(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer guard.Close(ctx)
	// golang-migrate locks each of its calls, but reading the version and acting on it take several.
	unlock, err := schema.Lock(ctx, guard)
	if err != nil {
		return err
	}
	defer unlock()
	if err := migrateLocked(ctx, guard); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

func migrateLocked(ctx context.Context, guard *pgx.Conn) error {
	state, err := schema.Survey(ctx, guard)
	if err != nil {
		return err
	}
	if err := state.RequireFreeNames(); err != nil {
		return err
	}
	if err := state.Adopt(ctx, guard); err != nil {
		return err
	}
	db := stdlib.OpenDB(*guard.Config())
	defer db.Close()
	driver, err := migratepgx.WithInstance(db, &migratepgx.Config{MigrationsTable: schema.VersionTable})
	if err != nil {
		return err
	}
	defer driver.Close()
	return migrateUp(atomicDriver{driver})
}

func migrateUp(driver database.Driver) error {
	version, dirty, err := driver.Version()
	if err != nil {
		return err
	}
	if err := schema.RequireKnown(version); err != nil {
		return err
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
	const markClean = "\n;UPDATE " + schema.VersionTable + " SET dirty = false"
	return d.Driver.Run(io.MultiReader(migration, strings.NewReader(markClean)))
}
