package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
)

// atOnce is how many requests a command has under way.
const atOnce = 4

type registryFlags struct {
	Server string `group:"Registry" default:"http://127.0.0.1:8080" placeholder:"URL" help:"The registry's address (default: ${default})."`
	Token  string `group:"Registry" env:"AGENTDEX_TOKEN,AGENTDEX_ADMIN_TOKEN" placeholder:"TOKEN" help:"A bearer token. Prefer the variable: other users can see arguments."`
	JSON   bool   `group:"Registry" help:"Print JSON, for scripts."`
}

// session is what a command needs to call a registry and to say what came of it.
type session struct {
	*client.Client
	*Streams
	// out has results, and notes has what a pipe should not.
	out, notes *terminal.Printer
	json       bool
}

// ProvideSession is called by kong, for the Run method of each command that embeds these flags.
func (f *registryFlags) ProvideSession(streams *Streams) (*session, error) {
	server, err := url.Parse(strings.TrimSpace(f.Server))
	if err != nil || !isWebURL(server) || server.User != nil || server.RawQuery != "" || server.Fragment != "" {
		return nil, misusef("--server must be a URL without a user name or a query, such as https://agents.acme.com or http://127.0.0.1:8080")
	}
	token, err := bearerToken("--token", f.Token)
	if err != nil {
		return nil, err
	}
	connection := client.Connection{Server: server, Token: token, UserAgent: userAgent(), OnWait: sync.OnceFunc(func() {
		terminal.New(streams.Err).Linef("The registry is busy. Waiting, to try again.")
	})}
	return &session{Client: connection.Client(), Streams: streams, out: terminal.New(streams.Out), notes: terminal.New(streams.Err), json: f.JSON}, nil
}

func bearerToken(flag, value string) (string, error) {
	if value = strings.TrimSpace(value); !httpguts.ValidHeaderFieldValue(value) {
		return "", misusef("%s must be one line of text: check what was pasted", flag)
	}
	return value, nil
}

// present prints the registry's own JSON for scripts, and a description of it for people.
func present[T any](s *session, answer client.Answer, describe func(*terminal.Printer, T)) error {
	var value T
	if err := answer.Decode(&value); err != nil {
		return err
	}
	if s.json {
		return s.out.JSON(answer.Body)
	}
	describe(s.out, value)
	return s.out.Err()
}

// confirm is present for an answer that has no body.
func (s *session) confirm(answer client.Answer, format string, args ...any) error {
	if answer.Err == nil && !s.json {
		s.out.Linef(format, args...)
	}
	return errors.Join(answer.Err, s.out.Err())
}

// explain gives a registry's refusal its findings and its exit code, and says what to do where no registry answers.
func explain(err error) error {
	switch {
	case errors.Is(err, client.ErrUnreachable):
		return fmt.Errorf("%w\nStart one with \"agentdex serve\", or name yours with --server or AGENTDEX_SERVER", err)
	case errors.Is(err, client.ErrNotARegistry):
		return fmt.Errorf("%w\nCheck --server or AGENTDEX_SERVER", err)
	}
	problem, ok := errors.AsType[*client.Problem](err)
	if !ok {
		return err
	}
	lines := append([]string{card.Plain(problem.Detail)}, view.Causes(problem.Detail, problem.Findings)...)
	switch problem.Status {
	case http.StatusBadRequest:
		return Misuse(errors.New(strings.Join(lines, "\n")))
	case http.StatusUnauthorized:
		lines = append(lines, "Give a token with AGENTDEX_TOKEN or --token.")
	}
	return errors.New(strings.Join(lines, "\n"))
}

type pageFlags struct {
	Limit int `default:"20" help:"Results on a page, up to 100."`
	cursorFlag
}

type cursorFlag struct {
	Cursor string `placeholder:"CURSOR" help:"Go on from where an earlier page ended."`
}

type reasonFlag struct {
	Reason string `placeholder:"TEXT" help:"Why, for the audit log."`
}

type requiredReasonFlag struct {
	Reason string `required:"" placeholder:"TEXT" help:"Why, for the audit log."`
}

// optional leaves a parameter out where it has its zero value.
func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// segment is an argument that becomes part of a request's path.
type segment string

// Validate is called by kong.
func (s segment) Validate() error {
	if strings.Trim(string(s), ". ") == "" {
		return fmt.Errorf("%q names nothing", string(s))
	}
	return nil
}
