package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/targetlist"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

// Result is how one registration ended.
type Result string

// The results. NotTried is for those that had no answer when the run was stopped.
const (
	Created  Result = "created"
	Known    Result = "known"
	Failed   Result = "failed"
	NotTried Result = "not-tried"
)

// Registration is what came of one line or argument.
type Registration struct {
	Line        int            `json:"line"`
	Target      string         `json:"target,omitempty"`
	Outcome     Result         `json:"outcome"`
	Agents      []wire.Agent   `json:"agents,omitempty"`
	Skipped     []wire.Skipped `json:"skipped,omitempty"`
	MoreSkipped int            `json:"moreSkipped,omitzero"`
	Notes       []wire.Note    `json:"notes,omitempty"`
	Error       string         `json:"error,omitempty"`
	Findings    []card.Finding `json:"findings,omitempty"`
}

// Registrations is what came of a whole list, in its order.
type Registrations struct {
	Results  []Registration       `json:"results"`
	Skipped  []targetlist.Skipped `json:"skipped"`
	Comments int                  `json:"comments"`
	Column   int                  `json:"column,omitzero"`
	FromFile bool                 `json:"-"`
}

// Count returns how many registrations ended in one way.
func (r Registrations) Count(outcome Result) int {
	n := 0
	for _, result := range r.Results {
		if result.Outcome == outcome {
			n++
		}
	}
	return n
}

// Print writes the agents, then what was passed over, then the failures, which so stay on the screen.
func (r Registrations) Print(p *terminal.Printer) {
	var agents []wire.Agent
	var notes []wire.Note
	for _, result := range r.Results {
		agents = append(agents, result.Agents...)
		notes = append(notes, result.Notes...)
	}
	columns := []terminal.Column{whole("ID"), whole("STATUS"), upTo(40, "NAME"), whole("DOMAIN"), whole("FETCH")}
	table(p, agents, "", columns, func(agent wire.Agent) []string {
		status := string(agent.Status) + only(agent.ChangeWaiting, ", change waiting") + only(agent.Private, ", private")
		fetch := cmp.Or(string(wording.LastOutcome(agent, notes...)), "none")
		return []string{agent.ID, status, agent.Name, agent.Domain, fetch}
	})
	if len(agents) > 0 {
		p.Blank()
	}
	for _, skipped := range r.Skipped {
		p.Styledf(terminal.Faint, "%sskipped %s", r.place(skipped.Line), skipped.Reason)
	}
	for _, result := range r.Results {
		r.printTrouble(p, result)
	}
	p.Styledf(terminal.Bold, "%d new, %d already known, %d failed%s.%s%s", r.Count(Created), r.Count(Known), r.Count(Failed),
		only(r.Count(NotTried) > 0, fmt.Sprintf(", %d not tried", r.Count(NotTried))),
		only(r.Column > 0, fmt.Sprintf(" Read column %d.", r.Column)),
		only(r.Comments > 0, " Skipped "+wording.Count(r.Comments, "comment")+"."))
	if slices.ContainsFunc(agents, func(agent wire.Agent) bool { return agent.Waiting != nil }) {
		p.Linef("What waits is listed once a curator approves it. Follow it with: agentdex status ID")
	}
	if r.FromFile && r.Count(Failed)+r.Count(NotTried) > 0 {
		p.Linef("It is safe to run the whole list again.")
	}
}

func (r Registrations) printTrouble(p *terminal.Printer, result Registration) {
	subject := r.place(result.Line) + result.Target
	if result.Outcome == Failed {
		p.Styledf(terminal.Red, "%s failed", subject)
		for _, line := range append([]string{result.Error}, Causes(result.Error, result.Findings)...) {
			p.Paragraph(2, terminal.Normal, line)
		}
	}
	for _, skipped := range result.Skipped {
		p.Styledf(terminal.Yellow, "%s left out %s", subject, skipped.URL)
		p.Paragraph(2, terminal.Normal, skipped.Reason)
	}
	if result.MoreSkipped > 0 {
		p.Styledf(terminal.Yellow, "%s left out %s", subject, wording.MoreSkipped(result.MoreSkipped))
	}
	for _, note := range result.Notes {
		p.Styledf(terminal.Yellow, "%s, agent %s", subject, note.AgentID)
		p.Paragraph(2, terminal.Normal, note.Message)
	}
	for _, agent := range result.Agents {
		if agent.Crawl != nil && len(agent.Crawl.Problem) > 0 {
			p.Styledf(terminal.Yellow, "%s, agent %s: its last fetch gave no good card", subject, agent.ID)
			for _, cause := range Causes("", agent.Crawl.Problem) {
				p.Paragraph(2, terminal.Normal, cause)
			}
		}
	}
}

func (r Registrations) place(line int) string {
	return only(r.FromFile, fmt.Sprintf("line %d: ", line))
}
