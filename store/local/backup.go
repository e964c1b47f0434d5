package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// archiveMagic starts every file in pg_dump's custom format.
const archiveMagic = "PGDMP"

// Backup writes a consistent copy of the database to a new file that only its owner can read.
// The file appears whole or not at all.
func Backup(ctx context.Context, databaseURL, file string) error {
	if err := refuseExisting(file); err != nil {
		return err
	}
	db, err := inspect(ctx, databaseURL)
	if err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(file), ".agentdex-backup-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w. Name a file in a folder that exists and is writable", file, err)
	}
	defer os.Remove(partial.Name())
	err = db.run(ctx, "pg_dump", nil, partial, "--format=custom")
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	// A link cannot replace a file that appeared meanwhile. Some file systems have no links.
	if os.Link(partial.Name(), file) == nil {
		return nil
	}
	if err := refuseExisting(file); err != nil {
		return err
	}
	return os.Rename(partial.Name(), file)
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

// Restore loads a backup into a database that has no tables, in one transaction.
func Restore(ctx context.Context, databaseURL, file string) error {
	archive, err := os.Open(file)
	if err != nil {
		return fmt.Errorf("cannot read the backup: %w", err)
	}
	defer archive.Close()
	magic := make([]byte, len(archiveMagic))
	if _, err := archive.ReadAt(magic, 0); err != nil && !errors.Is(err, io.EOF) || string(magic) != archiveMagic {
		return fmt.Errorf("%s is not a backup. Name a file that `agentdex backup` wrote", file)
	}
	db, err := inspect(ctx, databaseURL)
	if err != nil {
		return err
	}
	if db.hasTables {
		return errors.New("the database already holds tables, and a restore never replaces data. " +
			"Restore into a new --data-dir, or into a newly created database, before `agentdex serve` first runs there")
	}
	if err := db.run(ctx, "pg_restore", archive, nil, "--single-transaction"); err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	return nil
}
