package view

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

// Reviews writes the review queue, with the commands that decide each entry.
func Reviews(p *terminal.Printer, page wire.ReviewPage) {
	for _, item := range page.Reviews {
		review(p, item)
		p.Blank()
	}
	pageEnd(p, len(page.Reviews), page.Total, "waiting version", page.NextCursor)
}

func review(p *terminal.Printer, item wire.ReviewItem) {
	agent := item.Agent
	heading := "Change to"
	whole := fmt.Sprintf("versions %s %d", agent.ID, item.Number)
	if item.New {
		heading = "New agent:"
		whole = "show " + agent.ID + " --card"
	}
	p.Styledf(terminal.Bold, "%s %s", heading, card.Cut(agent.Name, 100))
	p.Field("ID", agent.ID)
	p.Field("Revision", strconv.Itoa(agent.Revision))
	p.Field("Card", agent.CardURL)
	waiting(p, &item.Waiting)
	for _, fact := range wording.Review(item) {
		p.Field(fact.Label, fact.Values...)
	}
	for _, finding := range AtLevel(item.Findings, card.LevelWarning) {
		p.Field("Warning", finding.Message)
	}
	differences(p, item.Changes)
	if item.Cut {
		p.Linef("This is cut. For the whole: agentdex %s", whole)
	}
	seen := fmt.Sprintf("%s %s --revision %d", agent.ID, item.SHA256, agent.Revision)
	if slices.Contains(agent.Actions, wire.ActionApprove) {
		p.Linef("To accept: agentdex approve %s", seen)
	}
	if slices.Contains(agent.Actions, wire.ActionReject) {
		p.Linef("To refuse: agentdex reject %s --reason TEXT", seen)
	}
}
