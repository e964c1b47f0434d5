package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/go-jose/go-jose/v4"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/verify"
)

type signCommand struct {
	Card string `arg:"" help:"The card's file, or - for standard input."`
	keyFlag
	Out  string `short:"o" default:"-" env:"AGENTDEX_SIGN_OUT" placeholder:"FILE" help:"Where to write the signed card, which may be the card's own file (default: standard output)."`
	Host string `placeholder:"HOST" help:"The host that will serve the card. The signature names its /.well-known/jwks.json."`
	JKU  string `name:"jku" placeholder:"URL" help:"The key set's URL, where it is somewhere else."`
}

func (c *signCommand) Run(ctx context.Context, streams *Streams) error {
	switch {
	case c.Card == standardStream && c.Key == standardStream:
		return misusef("the card and --key cannot both be standard input: name a file for one of them")
	case c.Out != standardStream && sameFile(c.Out, c.Key):
		return misusef("--out names the private key, which is never overwritten: name another file")
	}
	host, err := parseHostFlag(c.Host)
	if err != nil {
		return err
	}
	signer := verify.Signer{KeySetURL: c.JKU}
	if c.JKU == "" && host != nil {
		signer.KeySetURL = "https://" + host.URL.Host + keySetPath
	}
	if signer.Key, err = c.readKey(streams); err != nil {
		return err
	}
	body, err := streams.readAtMost(c.Card, card.MaxBytes)
	if err != nil {
		return err
	}
	if _, err := card.Parse(body); err != nil {
		return fmt.Errorf("%s: %w", inputName(c.Card), err)
	}
	signed, err := signer.Sign(body)
	if err != nil {
		return err
	}
	if c.Out == standardStream {
		err = terminal.New(streams.Out).Document(signed)
	} else {
		err = replaceFile(c.Out, writeBytes(signed))
	}
	if err != nil {
		return err
	}
	return c.advise(ctx, terminal.New(streams.Err), signer, inspect.File{Body: signed, Host: host})
}

func (c *signCommand) readKey(streams *Streams) (*jose.JSONWebKey, error) {
	data, err := streams.readSmall(c.Key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, misusef("there is no key at %s: make one with \"agentdex keygen\", or name yours with --key", c.Key)
	} else if err != nil {
		return nil, err
	}
	var key jose.JSONWebKey
	// The parser's error is left out, as it may quote the key.
	if key.UnmarshalJSON(withoutBOM(data)) != nil {
		return nil, misusef("%s is not a private key in JWK form and UTF-8: give --key the one that \"agentdex keygen\" made", inputName(c.Key))
	}
	return &key, nil
}

// advise checks the signed card, so that a publisher hears now of what would keep it from being listed or verified.
func (c *signCommand) advise(ctx context.Context, notes *terminal.Printer, signer verify.Signer, file inspect.File) error {
	keys, err := verify.ParseKeySet(signer.KeySet())
	if err != nil {
		return err
	}
	if file.Host == nil {
		file.Trusted = keys
	}
	file.KeySet = &keys
	report := inspect.CheckFile(ctx, file)
	caveats, err := signer.Caveats(file.Body)
	if err != nil {
		return err
	}
	notes.Styledf(terminal.Green, "Signed %s.", inputName(c.Card))
	for _, caveat := range caveats {
		notes.Styledf(terminal.Yellow, "%s", caveat)
	}
	if report.IsCard && report.Agent.Signature.Status != card.Verified {
		notes.Styledf(terminal.Yellow, "The signature will be %s: %s", report.Agent.Signature.Status, report.Agent.Signature.Reason)
	}
	if finding, refused := card.FirstError(report.Findings); refused {
		notes.Styledf(terminal.Yellow, "As it is, the card cannot be listed. %s", view.Sentence(finding))
	}
	host := "HOST"
	if file.Host != nil {
		host = file.Host.URL.Host
	}
	notes.Field("Signed card", "serve it at https://"+host+card.WellKnownPath)
	notes.Field("Public key set", "serve it at "+cmp.Or(signer.KeySetURL, "https://"+host+keySetPath))
	notes.Linef("Next: agentdex check %s", host)
	return nil
}
