package view

import (
	"fmt"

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
	Line     int            `json:"line"`
	Target   string         `json:"target,omitempty"`
	Outcome  Result         `json:"outcome"`
	Agents   []wire.Agent   `json:"agents,omitempty"`
	Skipped  []wire.Skipped `json:"skipped,omitempty"`
	Error    string         `json:"error,omitempty"`
	Findings []card.Finding `json:"findings,omitempty"`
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
	anyPending := false
	for _, result := range r.Results {
		agents = append(agents, result.Agents...)
	}
	columns := []terminal.Column{whole("ID"), whole("STATUS"), upTo(40, "NAME"), whole("DOMAIN")}
	table(p, agents, "", columns, func(agent wire.Agent) []string {
		anyPending = anyPending || agent.Status == wire.Pending || agent.ChangeWaiting
		return []string{agent.ID, string(agent.Status) + only(agent.ChangeWaiting, ", change waiting") + only(agent.Private, ", private"), agent.Name, agent.Domain}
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
	if anyPending {
		p.Linef("What waits is shown once a curator approves it. Follow it with: agentdex status ID")
	}
	if r.FromFile && r.Count(Failed)+r.Count(NotTried) > 0 {
		p.Linef("It is safe to run the whole list again.")
	}
}

func (r Registrations) printTrouble(p *terminal.Printer, result Registration) {
	if result.Outcome == Failed {
		p.Styledf(terminal.Red, "%s%s failed", r.place(result.Line), result.Target)
		for _, line := range append([]string{result.Error}, Causes(result.Error, result.Findings)...) {
			p.Paragraph(2, terminal.Normal, line)
		}
	}
	for _, skipped := range result.Skipped {
		p.Styledf(terminal.Yellow, "%s%s left out %s", r.place(result.Line), result.Target, skipped.URL)
		p.Paragraph(2, terminal.Normal, skipped.Reason)
	}
}

func (r Registrations) place(line int) string {
	return only(r.FromFile, fmt.Sprintf("line %d: ", line))
}
