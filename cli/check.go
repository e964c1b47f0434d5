package cli

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/verify"
)

type checkCommand struct {
	Target string `arg:"" help:"A domain, a card's URL, a file, or - for standard input."`
	JSON   bool   `help:"Print JSON, for scripts."`
	Host   string `placeholder:"HOST" help:"For a file: the host that will serve it."`
	JWKS   string `name:"jwks" placeholder:"FILE" help:"For a file: that host's public key set."`
	Strict bool   `help:"Fail on warnings too."`
	EgressFlags
}

func (c *checkCommand) Run(ctx context.Context, streams *Streams) error {
	report, err := c.inspect(ctx, streams)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	failsStrict := c.Strict && len(view.AtLevel(report.Findings, card.LevelWarning)) > 0
	out := terminal.New(streams.Out)
	if c.JSON {
		err = printJSON(out, report)
	} else {
		view.Report(out, inputName(c.Target), report)
		if report.Listable && failsStrict {
			out.Heading(terminal.Red, "✗ Failed, because --strict allows no warnings.")
		}
		err = out.Err()
	}
	if err == nil && (!report.Listable || failsStrict) {
		return errReported
	}
	return err
}

func (c *checkCommand) inspect(ctx context.Context, streams *Streams) (wire.Report, error) {
	options, err := c.Options(userAgent())
	if err != nil {
		return wire.Report{}, err
	}
	fromFile, err := isFile(c.Target)
	if err != nil {
		return wire.Report{}, err
	}
	if !fromFile {
		return c.checkLive(ctx, options)
	}
	file, err := c.file(streams)
	if err != nil {
		return wire.Report{}, err
	}
	file.AllowsPrivate = options.AllowPrivate.AllowsHost
	return inspect.CheckFile(ctx, file), nil
}

func (c *checkCommand) file(streams *Streams) (file inspect.File, err error) {
	switch {
	case c.JWKS != "" && c.Host == "":
		return file, misusef("--jwks needs --host: a key counts only when it comes from the host that serves the card, so name that host")
	case c.JWKS == standardStream && c.Target == standardStream:
		return file, misusef("the card and --jwks cannot both be standard input: name a file for one of them")
	}
	if file.Host, err = parseHostFlag(c.Host); err != nil {
		return file, err
	}
	if c.JWKS != "" {
		data, err := streams.readSmall(c.JWKS)
		if err != nil {
			return file, err
		}
		keys, err := verify.ParseKeySet(data)
		if err != nil {
			return file, misusef("--jwks %s: %w", c.JWKS, err)
		}
		file.KeySet = &keys
	}
	file.Body, err = streams.readAtMost(c.Target, card.MaxBytes)
	return file, err
}

// parseHostFlag gives nil for a --host that is not set.
func parseHostFlag(host string) (target *card.Target, err error) {
	if host == "" {
		return target, nil
	}
	parsed, err := card.ParseTarget(host)
	if err != nil {
		return nil, misusef("--host: %w", err)
	}
	return &parsed, nil
}

func userAgent() string { return "agentdex/" + Version + " (A2A agent card registry; command line)" }

func printJSON(out *terminal.Printer, value any) error {
	document, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return out.JSON(document)
}
