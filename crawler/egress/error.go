package egress

import (
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

// Error is why a request gave no Response.
type Error struct {
	Code, Message, Remedy string
	// Connect is set when no HTTP answer came: DNS, dial, proxy, TLS or a timeout.
	// A refusal by the guard says nothing about the network, and leaves it unset.
	Connect bool
}

func (e *Error) Error() string { return e.Message + " " + e.Remedy }

// Finding returns the error as a finding that stops a listing.
func (e *Error) Finding() card.Finding {
	return card.Finding{Level: card.LevelError, Code: e.Code, Message: e.Message, Remedy: e.Remedy}
}

// at completes the message with where it happened.
func (e *Error) at(place string) *Error {
	e.Message = place + ": " + e.Message + "."
	return e
}

const maxPrintable = 200

// Printable bounds text from the remote side, masks its secrets, and drops its control and formatting characters.
func Printable(text string) string {
	return card.Cut(card.Mask(card.Plain(strings.ToValidUTF8(text, ""))), maxPrintable)
}

// Place names a URL in a message, without the parts that may hold a secret.
func Place(u *url.URL) string {
	bare := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	return Printable(bare.String())
}

func route(u *url.URL, hops []Hop) string {
	if len(hops) == 0 {
		return Place(u)
	}
	steps := make([]string, len(hops))
	for i, hop := range hops {
		steps[i] = hop.String()
	}
	return Place(u) + " (reached by " + strings.Join(steps, ", then ") + ")"
}

// cause words a network error without the addresses that it carries, which may be internal.
func cause(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the name does not resolve"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return cause(op.Err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection was closed"
	}
	return Printable(err.Error())
}

func noAnswer(code, message, remedy string) *Error {
	return &Error{Code: code, Message: message, Remedy: remedy, Connect: true}
}

func dnsError(err error) *Error {
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return errNoSuchDomain()
	}
	return noAnswer("dns-failed", "the DNS lookup failed", "Check the domain's name servers, then try again.")
}

func errNoSuchDomain() *Error {
	return noAnswer("no-such-domain", "the domain does not resolve", "Check its spelling, and that it has a DNS record.")
}

func errConnect(err error) *Error {
	return noAnswer("connection-failed", "could not connect: "+cause(err),
		"Check that the server is running and that its firewall admits this registry.")
}

func errPrivateAddress() *Error {
	return &Error{Code: "private-address", Message: "the host is at a private address, which is not fetched",
		Remedy: "Use a public address. An operator can open an internal host or network with --allow-private; only authenticated callers get it, from the role publisher up."}
}

func errPlainHTTP() *Error {
	return &Error{Code: "plain-http", Message: "plain HTTP is not fetched",
		Remedy: "Use an https:// URL. Plain HTTP works only for hosts in --allow-private, and only for authenticated callers."}
}

func errBadURL(message string) *Error {
	return &Error{Code: "bad-url", Message: message, Remedy: "Use an absolute https:// URL, without a user name or password."}
}
