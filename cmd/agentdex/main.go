// Command agentdex runs the registry, and is its command-line client.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/agentdex-project/agentdex/cli"
)

type commands struct {
	Serve   serveCommand   `cmd:"" group:"Operating" help:"Run the registry."`
	Backup  backupCommand  `cmd:"" group:"Operating" help:"Write a copy of the database to a new file."`
	Restore restoreCommand `cmd:"" group:"Operating" help:"Load a backup into an empty database."`
	Version versionCommand `cmd:"" group:"Operating" help:"Print the version."`

	cli.Commands
}

func main() {
	if version == "" {
		version = builtVersion()
	}
	cli.Version = version
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, &commands{}, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
