// Package cli holds the command line's parser, and every command that neither runs the
// server nor touches the database.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/agentdex-project/agentdex/card"
)

const (
	variablePrefix = "AGENTDEX"
	exitFailure    = 1
	exitMisuse     = 2
)

// Version is the program's version. Package main sets it.
var Version = "dev"

// Streams are a command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

type misuseError struct{ error }

func (e misuseError) Unwrap() error { return e.error }

// Misuse marks an error as a fault of the command line, which exits with 2.
func Misuse(err error) error {
	if err == nil {
		return nil
	}
	return misuseError{err}
}

func misusef(format string, args ...any) error { return Misuse(fmt.Errorf(format, args...)) }

// errReported fails a command whose output has already said why.
var errReported = errors.New("failed")

// Main parses args into grammar, runs the command that they name, and returns the exit code:
// 0, 1 on failure or 2 on misuse. Run methods can take a context.Context and a *Streams.
func Main(ctx context.Context, grammar any, args []string, stdin io.Reader, stdout, stderr io.Writer) (exitCode int) {
	err := run(ctx, grammar, args, &Streams{In: stdin, Out: stdout, Err: stderr})
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return exitFailure
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	err = explain(err)
	prefix := "agentdex: "
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(stderr, prefix+card.Plain(line))
		prefix = "  "
	}
	if _, ok := errors.AsType[misuseError](err); ok {
		return exitMisuse
	}
	return exitFailure
}

func run(ctx context.Context, grammar any, args []string, streams *Streams) error {
	unsetEmptyVariables()
	finished := false
	parser, err := kong.New(grammar,
		kong.Name("agentdex"),
		kong.Description("A curated registry of A2A agent cards."),
		kong.DefaultEnvars(variablePrefix),
		kong.Writers(streams.Out, streams.Err),
		kong.Exit(func(int) { finished = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 110}),
		kong.ExplicitGroups([]kong.Group{{Key: "filters", Title: "Filters (repeats and different flags mean AND; commas mean OR)"}}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(streams),
	)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if finished {
		return nil
	}
	if err != nil {
		return misusef("%w\nRun \"%s --help\" for usage.", err, commandOf(err))
	}
	return parsed.Run()
}

// unsetEmptyVariables keeps kong from reading them as values: Compose files and CI leave many behind.
func unsetEmptyVariables() {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value == "" && strings.HasPrefix(name, variablePrefix+"_") {
			_ = os.Unsetenv(name)
		}
	}
}

func commandOf(err error) string {
	if failure, ok := errors.AsType[*kong.ParseError](err); ok && failure.Context != nil && failure.Context.Selected() != nil {
		return failure.Context.Selected().FullPath()
	}
	return "agentdex"
}
