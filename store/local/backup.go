package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/store/pgconnect"
	"github.com/agentdex-project/agentdex/store/schema"
)

// Backup writes a consistent copy of the registry's tables to a new file that only its owner can read.
// The file appears whole or not at all.
func Backup(ctx context.Context, databaseURL, file string) error {
	return backup(ctx, systemFinder(slog.Default()), databaseURL, file)
}

func backup(ctx context.Context, programs finder, databaseURL, file string) error {
	if err := refuseExisting(file); err != nil {
		return err
	}
	before, err := inspect(ctx, databaseURL)
	if err != nil {
		return err
	}
	if !before.HasRegistry() {
		return fmt.Errorf("the database holds no registry in its schema %s. Name the one that `agentdex serve` uses", before.Schema)
	}
	output, err := newDraft(filepath.Dir(file))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w. Name a file in a folder that exists and is writable", file, err)
	}
	defer func() { _ = output.close() }() // publish has synced all that is kept
	if err := before.dump(ctx, programs, output.file); err != nil {
		return fmt.Errorf("no backup was written: %w", err)
	}
	// The tables were chosen before pg_dump took its snapshot.
	after, err := inspect(ctx, databaseURL)
	if err != nil {
		return err
	}
	if after.Version != before.Version || len(after.Owned) != len(before.Owned) {
		return errors.New("no backup was written: the database was migrated meanwhile. Run the backup again")
	}
	if err := publish(output, file); err != nil {
		return err
	}
	if len(before.OtherTables) > 0 {
		programs.log.Info("the backup leaves out tables that are not the registry's", "tables", schema.ListNames(before.OtherTables))
	}
	return nil
}

// source is a database to back up.
type source struct {
	schema.State
	url   string
	major int
}

func inspect(ctx context.Context, databaseURL string) (source, error) {
	conn, err := pgconnect.Session(ctx, databaseURL)
	if err != nil {
		return source{}, err
	}
	defer conn.Close(ctx)
	s := source{url: databaseURL}
	if s.State, err = schema.Survey(ctx, conn); err == nil {
		err = conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000`).Scan(&s.major)
	}
	if err != nil {
		return source{}, fmt.Errorf("inspect the database: %w", err)
	}
	return s, nil
}

// dump runs the pg_dump of the server's own version, since a later one writes a file that this version cannot restore.
func (s source) dump(ctx context.Context, programs finder, output *os.File) error {
	relay, err := newRelay()
	if err != nil {
		return err
	}
	defer relay.close()
	pgDump, err := programs.find(ctx, need{program: "pg_dump", major: s.major, prepare: relay.direct})
	if err != nil {
		return err
	}
	defer pgDump.close()
	if err := relay.connect(ctx, s.url); err != nil {
		return err
	}
	// Owners and grants are left out, so that a backup moves between servers whose roles differ.
	args := []string{"--format=custom", "--encoding=UTF8", "--no-owner", "--no-privileges", "--no-password", "--strict-names"}
	for _, name := range s.relations() {
		args = append(args, "--table="+pgx.Identifier{s.Schema, name}.Sanitize())
	}
	return pgDump.run(ctx, nil, output, args...)
}

func (s source) relations() []string {
	names := schema.Names(s.Owned, schema.Table, schema.Sequence)
	if s.Version > 0 {
		names = append(names, schema.VersionTable)
	}
	if s.OwnsLegacyTable {
		names = append(names, schema.LegacyTable)
	}
	return names
}

func refuseExisting(file string) error {
	_, err := os.Lstat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("cannot write the backup: %w", err)
	}
	return fmt.Errorf("%s already exists, and a backup never overwrites. Name a new file", file)
}
