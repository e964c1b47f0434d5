package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/agentdex-project/agentdex/cli"
	"github.com/agentdex-project/agentdex/store/local"
)

type databaseFlags struct {
	DataDir     string `placeholder:"FOLDER" help:"Where the embedded Postgres keeps its data."`
	DatabaseURL string `name:"database-url" placeholder:"URL" help:"Use this Postgres, 15 or later, instead of the embedded one."`
}

// database is a Postgres that is ready for connections.
type database struct {
	url string
	// place says where the data is, for people.
	place string
	// embedded is set where this process runs the server.
	embedded *local.Server
}

func (d database) close() {
	if d.embedded == nil {
		return
	}
	if err := d.embedded.Stop(); err != nil {
		slog.Warn("the embedded Postgres did not stop cleanly", "error", err)
	}
}

// start returns the database that the flags name, and starts the embedded one where that is it.
func (f databaseFlags) start(ctx context.Context) (database, error) {
	if f.DatabaseURL != "" {
		return database{url: f.DatabaseURL, place: "the Postgres at --database-url"}, nil
	}
	folder, err := local.ResolveDataDir(f.DataDir)
	if err != nil {
		return database{}, err
	}
	server, err := local.Start(ctx, local.Options{DataDir: folder, Log: slog.Default()})
	if err != nil {
		return database{}, err
	}
	return database{url: server.URL(), place: folder, embedded: server}, nil
}

// existing is start for a database that must hold a registry already, and that one may be running on.
func (f databaseFlags) existing(ctx context.Context) (database, error) {
	if f.DatabaseURL == "" {
		folder, err := local.ResolveDataDir(f.DataDir)
		if err != nil {
			return database{}, err
		}
		if url, running := local.Running(folder); running {
			return database{url: url, place: folder}, nil
		}
		if _, err := os.Stat(filepath.Join(folder, "postgres")); err != nil {
			return database{}, fmt.Errorf("%s holds no registry: name the right folder with --data-dir, or use --database-url", folder)
		}
	}
	return f.start(ctx)
}

type backupCommand struct {
	File string `arg:"" help:"The file to create."`
	databaseFlags
}

func (b backupCommand) Run(ctx context.Context, streams *cli.Streams) error {
	db, err := b.existing(ctx)
	if err != nil {
		return err
	}
	defer db.close()
	if err := local.Backup(ctx, db.url, b.File); err != nil {
		return err
	}
	_, err = fmt.Fprintf(streams.Out, "Backed up %s to %s.\n", db.place, b.File)
	return err
}

type restoreCommand struct {
	File string `arg:"" type:"existingfile" help:"A file from agentdex backup."`
	databaseFlags
}

func (r restoreCommand) Run(ctx context.Context, streams *cli.Streams) error {
	db, err := r.start(ctx)
	if err != nil {
		return err
	}
	defer db.close()
	if err := local.Restore(ctx, db.url, r.File); err != nil {
		return err
	}
	_, err = fmt.Fprintf(streams.Out, "Restored %s into %s.\n", r.File, db.place)
	return err
}
