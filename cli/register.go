package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/targetlist"
	"github.com/agentdex-project/agentdex/cli/view"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

type registerCommand struct {
	Targets         []string `arg:"" optional:"" help:"Domains or card URLs, or one file that lists them."`
	File            string   `short:"f" env:"AGENTDEX_REGISTER_FILE" placeholder:"FILE" help:"A list: one a line, or a CSV file. - is standard input."`
	Column          string   `placeholder:"TITLE|N" help:"The column of the CSV file to read, where more than one could be meant."`
	Private         *bool    `negatable:"" env:"AGENTDEX_REGISTER_PRIVATE" help:"Hide the agents from the public. It is the default with groups or credentials."`
	Group           []string `env:"AGENTDEX_REGISTER_GROUP" help:"The groups that may see the agents."`
	CredentialsFile string   `placeholder:"FILE" help:"JSON credentials for fetching a protected card. AGENTDEX_FETCH_CREDENTIALS can hold the JSON instead."`
	registryFlags
}

func (c *registerCommand) Run(ctx context.Context, s *session) error {
	list, err := c.list(s.Streams)
	if err != nil {
		return err
	}
	request := wire.Registration{Private: c.Private, Groups: c.Group}
	if request.Credentials, err = readCredentials(s.Streams, c.CredentialsFile, list); err != nil {
		return err
	}
	report := view.Registrations{Skipped: append([]targetlist.Skipped{}, list.Skipped...), Comments: list.Comments, Column: list.Column, FromFile: c.File != ""}
	var stopped error
	report.Results, stopped = s.registerAll(ctx, request, list.Entries)
	switch {
	case report.Count(view.NotTried) == len(report.Results):
		return stopped
	case s.json:
		err = printJSON(s.out, report)
	default:
		report.Print(s.out)
		err = s.out.Err()
	}
	switch {
	case stopped != nil:
		return stopped
	case err == nil && report.Count(view.Failed) > 0:
		return errReported
	}
	return err
}

// list sets c.File where the only argument is one.
func (c *registerCommand) list(streams *Streams) (targetlist.List, error) {
	if (c.File == "") == (len(c.Targets) == 0) {
		return targetlist.List{}, misusef("give domains or card URLs, or else a list of them with --file")
	}
	for _, target := range c.Targets {
		switch file, err := isFile(target); {
		case err != nil:
			return targetlist.List{}, err
		case file && len(c.Targets) > 1:
			return targetlist.List{}, misusef("%s is a file: give one file alone, or only domains and URLs", target)
		case file:
			c.File = target
		}
	}
	if c.File == "" {
		return targetlist.Of(c.Targets), nil
	}
	data, err := streams.readAtMost(c.File, targetlist.MaxBytes)
	if err != nil {
		return targetlist.List{}, err
	}
	list, err := targetlist.Parse(data, c.Column)
	if err != nil {
		return list, misusef("%s: %w", inputName(c.File), err)
	}
	return list, nil
}

// registerAll stops at a failure that is not one entry's own, and returns it.
func (s *session) registerAll(ctx context.Context, request wire.Registration, entries []targetlist.Entry) ([]view.Registration, error) {
	bar := s.progressBar(len(entries))
	defer func() { _ = bar.Clear() }()
	results := make([]view.Registration, len(entries))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, entry := range entries {
		results[i] = view.Registration{Line: entry.Line, Target: entry.Address, Outcome: view.NotTried}
		if entry.Fault != nil {
			results[i].Outcome = view.Failed
			results[i].Error = entry.Fault.Error()
			_ = bar.Add(1)
		} else if groupCtx.Err() == nil {
			group.Go(func() error {
				defer func() { _ = bar.Add(1) }()
				return s.register(groupCtx, request, &results[i])
			})
		}
	}
	if err := group.Wait(); err != nil {
		return results, err
	}
	return results, ctx.Err()
}

func (s *session) register(ctx context.Context, request wire.Registration, result *view.Registration) error {
	request.URL = result.Target
	answer := client.Read(s.Register(ctx, request))
	var registered wire.Registered
	err := answer.Decode(&registered)
	if problem, refused := errors.AsType[*client.Problem](err); refused && !stopsTheList(problem.Status) {
		result.Outcome = view.Failed
		result.Error = problem.Detail
		result.Findings = problem.Findings
		return nil
	}
	if err != nil {
		return err
	}
	result.Outcome = view.Known
	result.Agents = registered.Agents
	result.Skipped = registered.Skipped
	result.MoreSkipped = registered.MoreSkipped
	result.Notes = registered.Notes
	if answer.Status == http.StatusCreated {
		result.Outcome = view.Created
	}
	return nil
}

func stopsTheList(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusServiceUnavailable
}

func (s *session) progressBar(total int) *progressbar.ProgressBar {
	out := io.Discard
	if s.notes.IsTerminal() && total > 1 {
		out = s.Err
	}
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(out), progressbar.OptionSetDescription("Registering"), progressbar.OptionSetWidth(25),
		progressbar.OptionShowCount(), progressbar.OptionSetRenderBlankState(true), progressbar.OptionThrottle(80*time.Millisecond),
		progressbar.OptionClearOnFinish())
}

// credentialsVariable has no flag, since other users can see a process's arguments.
const credentialsVariable = variablePrefix + "_FETCH_CREDENTIALS"

// readCredentials gives nil where there are none. Its errors never quote them.
func readCredentials(streams *Streams, path string, list targetlist.List) (credentials *wire.Credentials, err error) {
	source := credentialsVariable
	data := []byte(os.Getenv(credentialsVariable))
	if path != "" {
		source = "--credentials-file"
		if data, err = streams.readSmall(path); err != nil {
			// The path is left out too: it may be the credentials themselves, given by mistake.
			return nil, misusef("--credentials-file must name a readable file of at most 1 MiB")
		}
	} else if len(data) == 0 {
		return credentials, nil
	}
	credentials = new(wire.Credentials)
	if json.Unmarshal(data, credentials, json.RejectUnknownMembers(true)) != nil {
		return nil, misusef(`%s must hold JSON with "header", "oauth" or "certificate", such as {"header": {"name": "X-API-Key", "value": "…"}}`, source)
	}
	if err := egress.ValidateCredentials(*credentials); err != nil {
		return nil, misusef("%s: %w", source, err)
	}
	if !onOneOrigin(list) {
		return nil, misusef("the credentials in %s would be sent to every host of the list: register each protected host by itself", source)
	}
	return credentials, nil
}

func onOneOrigin(list targetlist.List) bool {
	origins := map[string]bool{}
	for _, entry := range list.Entries {
		if target, err := card.ParseTarget(entry.Address); err == nil {
			origins[target.URL.Scheme+"://"+target.URL.Host] = true
		}
	}
	return len(origins) <= 1
}
