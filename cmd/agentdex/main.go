// Command agentdex runs the registry, and is its command-line client.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/agentdex-project/agentdex/cmd/agentdex/client"
)

// version is set by the release build.
var version = "dev"

type commands struct {
	Serve   serveCommand   `cmd:"" group:"Operating" help:"Run the registry."`
	Backup  backupCommand  `cmd:"" group:"Operating" help:"Write a copy of the database to a new file."`
	Restore restoreCommand `cmd:"" group:"Operating" help:"Load a backup into an empty database."`
	Version versionCommand `cmd:"" group:"Operating" help:"Print the version."`

	client.Commands
}

func main() {
	client.Version = version
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(client.Main(ctx, &commands{}, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

type versionCommand struct{}

func (versionCommand) Run(streams *client.Streams) error {
	_, err := fmt.Fprintf(streams.Out, "agentdex %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
