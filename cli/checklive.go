package cli

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/verify"
)

// The failures after which a server may yet answer plain HTTP, and those that show that it may not be asked or does not.
var (
	noTLSCodes  = []string{"not-tls", "tls-failed", "connection-failed"}
	noHTTPCodes = []string{"plain-http", "private-address", "connection-failed"}
)

func (c *checkCommand) checkLive(ctx context.Context, options egress.Options) (wire.Report, error) {
	if c.Host != "" || c.JWKS != "" {
		return wire.Report{}, misusef("--host and --jwks go with a file: a live card is checked against the keys that its own host serves")
	}
	target, err := card.ParseTarget(c.Target)
	if err != nil {
		return wire.Report{}, Misuse(err)
	}
	client := egress.New(options)
	defer client.Close()
	inspector := inspect.New(client)
	if entry := card.EntryOf(c.Target); strings.HasPrefix(entry, "urn:") {
		target = target.Inside(entry)
	}
	report := inspector.CheckLive(ctx, target, verify.KeySet{}, true)

	// A server under development seldom has TLS. The client allows plain HTTP only within --allow-private.
	hasScheme := strings.Contains(c.Target, "://")
	if !hasScheme && len(c.AllowPrivate) > 0 && failedWith(report, noTLSCodes) {
		plainTarget, err := card.ParseTarget("http://" + c.Target)
		if err != nil {
			return wire.Report{}, Misuse(err)
		}
		if plain := inspector.CheckLive(ctx, plainTarget, verify.KeySet{}, true); !failedWith(plain, noHTTPCodes) {
			report = plain
			report.Add(card.Finding{
				Level: card.LevelNote, Code: "serving-plain-http", Message: "The server has no TLS, so it was asked over plain HTTP.",
				Remedy: "Serve the card over HTTPS before you publish it. A registry that allows this private host takes its address with http:// in front.",
			})
		}
	}
	if !report.IsCard {
		report.Findings[0].Remedy = c.ownRemedy(report.Findings[0], target, options.AllowPrivate)
	}
	return report, nil
}

func failedWith(report wire.Report, codes []string) bool {
	return !report.IsCard && slices.Contains(codes, report.Findings[0].Code)
}

// ownRemedy rewords the remedies that a registry's operator would apply. Here they are flags of this command.
func (c *checkCommand) ownRemedy(failure card.Finding, target card.Target, allowed egress.Allowlist) string {
	isAllowed := allowed.AllowsHost(target.Host)
	wasRedirected := strings.Contains(failure.Message, "reached by")
	isRefused := failure.Code == "private-address" || failure.Code == "plain-http"
	switch {
	case isRefused && (isAllowed || wasRedirected):
		return "If the host that it leads to is on your own network, add it with --allow-private."
	case failure.Code == "private-address":
		return "To check a server on your own machine or network, run: " + c.commandFor(c.Target, target.Host)
	case failure.Code == "plain-http":
		return "Use an https:// URL. For a server on your own network, run: " + c.commandFor(c.Target, target.Host)
	case failure.Code == "not-tls" && isAllowed && !wasRedirected:
		plain := *target.URL
		plain.Scheme = "http"
		return "To check it over plain HTTP, run: " + c.commandFor(plain.String())
	case failure.Code == "certificate-untrusted":
		return "Serve a certificate from a public authority, with its whole chain. To trust a private authority, add --ca-file FILE."
	}
	return failure.Remedy
}

// commandFor returns this command for a target, with more private hosts allowed. It leaves out the proxy, which may hold a password.
func (c *checkCommand) commandFor(target string, alsoAllowed ...string) string {
	command := "agentdex check " + shellWord(target) + " --allow-private " + shellWord(strings.Join(slices.Concat(c.AllowPrivate, alsoAllowed), ","))
	if c.CAFile != "" {
		command += " --ca-file " + shellWord(c.CAFile)
	}
	return command
}

var plainWord = regexp.MustCompile(`^[\w.,:/-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
