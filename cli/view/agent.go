package view

import (
	"fmt"
	"strconv"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

func when(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func whenOr(t *time.Time, absent string) string {
	if t == nil {
		return absent
	}
	return when(*t)
}

func only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Agent writes all that a registry says of an agent.
func Agent(p *terminal.Printer, agent wire.Agent) {
	Outcome(p, agent)
	p.Field("Domain", agent.Domain+only(agent.DomainVerified, ", proved by its owner"))
	p.Field("Updated", when(agent.UpdatedAt))
	health := string(agent.Health)
	if agent.Probe != nil {
		health += wording.Labelled(": ", agent.Probe.Detail)
	}
	p.Field("Endpoint", health)
	LastCheck(p, agent.Crawl)
	describeCard(p, agent)
	Findings(p, agent.Findings)
}

// Outcome writes an agent's status, as after a command that acted on it.
func Outcome(p *terminal.Printer, agent wire.Agent) {
	p.Styledf(terminal.Bold, "%s is %s.", card.Cut(agent.Name, 100), agent.Status)
	p.Field("Reason", agent.StatusReason)
	p.Field("ID", agent.ID)
	p.Field("Revision", strconv.Itoa(agent.Revision))
	p.Field("Card", agent.CardURL)
	p.Field("SHA-256", agent.SHA256)
	p.Field("Behind", only(agent.Behind, wording.Behind))
	p.Field("Waiting", only(agent.ChangeWaiting && agent.Waiting == nil, wording.ChangeWaits))
	waiting(p, agent.Waiting)
	p.Field("Visibility", only(agent.Private, wording.Visibility(agent)))
	p.Field("Featured", only(agent.Featured, "yes"))
	p.Field("Curator's tags", list(agent.CuratorTags))
	p.Field("Curator's note", agent.CuratorNote)
}

// LastCheck writes how the latest fetch of a card went.
func LastCheck(p *terminal.Printer, crawl *wire.Crawl) {
	if crawl == nil || len(crawl.Recent) == 0 {
		return
	}
	p.Field("Last check", when(crawl.LastCheckedAt)+wording.Labelled(": ", wording.Outcome(crawl.Recent[0].Outcome)))
	p.Field("Problem", Causes("", crawl.Problem)...)
	p.Field("Next check", when(crawl.NextCheckAt))
}

// Status writes a registration's status and its cause.
func Status(p *terminal.Printer, status wire.AgentStatus) {
	p.Styledf(terminal.Bold, "%s is %s.", status.CardURL, status.Status)
	p.Field("Reason", status.Reason)
	p.Field("ID", status.ID)
	p.Field("Revision", strconv.Itoa(status.Revision))
	waiting(p, status.Waiting)
	p.Field("Rejected before", status.Rejection)
	p.Field("Problem", Causes("", status.Problem)...)
}

func waiting(p *terminal.Printer, w *wire.Waiting) {
	if w != nil {
		p.Field("Waiting", w.SHA256, "since "+when(w.Since))
		p.Field("Because", messages(w.Reasons)...)
	}
}

func messages(reasons []card.Reason) []string {
	lines := make([]string, len(reasons))
	for i, reason := range reasons {
		lines[i] = reason.Message
	}
	return lines
}

// Versions writes an agent's history, newest first.
func Versions(p *terminal.Printer, history wire.VersionPage) {
	for i, version := range history.Versions {
		if i > 0 {
			p.Blank()
		}
		Version(p, version)
		if version.Cut {
			p.Styledf(terminal.Faint, "The changes are cut. For all of them, give the number %d after the agent.", version.Number)
		}
	}
	nextPage(p, history.NextCursor)
}

// Version writes one entry of an agent's history.
func Version(p *terminal.Printer, version wire.Version) {
	p.Styledf(terminal.Bold, "%d. %s%s", version.Number, version.State, only(version.Current, ", and current"))
	p.Field("SHA-256", version.SHA256)
	p.Field("Version", version.Version)
	p.Field("Signature", string(version.Signature))
	p.Field("Seen", when(version.SeenAt))
	p.Field("Accepted", whenOr(version.AcceptedAt, ""))
	p.Field("Waited because", messages(version.Reasons)...)
	p.Field("Decision", version.Decision)
	differences(p, version.Changes)
}

// differences cuts nothing, as a curator approves what they have seen.
func differences(p *terminal.Printer, changes []card.Difference) {
	for _, change := range changes {
		if change.Kind != card.DiffAdded {
			p.Paragraph(2, terminal.Red, "- "+change.Path+": "+change.Before)
		}
		if change.Kind != card.DiffRemoved {
			p.Paragraph(2, terminal.Green, "+ "+change.Path+": "+change.After)
		}
	}
}

// Change writes one entry of the feed.
func Change(p *terminal.Printer, change wire.Change) {
	p.Linef("%s %s %s %s", when(change.At), change.AgentID, change.Type, change.SHA256)
}

func pageEnd(p *terminal.Printer, shown, total int, noun, cursor string) {
	p.Styledf(terminal.Faint, "%s%s.", only(shown < total, fmt.Sprint(shown, " of ")), wording.Count(total, noun))
	nextPage(p, cursor)
}

func nextPage(p *terminal.Printer, cursor string) {
	if cursor != "" {
		p.Styledf(terminal.Faint, "For the next page, add --cursor=%s", cursor)
	}
}
