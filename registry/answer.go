package registry

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// answer returns the result for one agent, with a note where less was done for it than the registrant may expect.
func (reg *registration) answer(view wire.Agent) wire.Registered {
	result := wire.Registered{Agents: []wire.Agent{view}, Created: reg.created}
	note := wire.Note{AgentID: view.ID}
	switch {
	case reg.fetch == nil:
		note.Code = wire.NoteNotFetched
		note.Message = "Nothing was fetched: without a token, a card is fetched once a minute. Try again then."
	case view.Status == wire.Pending && reg.what.Approves && !reg.what.WasPreviewed(reg.record.Agent):
		note.Code = wire.NoteNotPreviewed
		note.Message = "This card is not one that the preview showed, or the agent was rejected since, so it waits for review."
	default:
		return result
	}
	result.Notes = []wire.Note{note}
	return result
}

// merge adds the result for one agent, or for none, to a domain's.
func merge(result *wire.Registered, part wire.Registered) {
	for _, view := range part.Agents {
		result.Created = result.Created || part.Created
		if i := slices.IndexFunc(result.Agents, func(a wire.Agent) bool { return a.ID == view.ID }); i >= 0 {
			result.Agents[i] = view // a manifest names the domain's own card too
			continue
		}
		result.Agents = append(result.Agents, view)
		result.Notes = append(result.Notes, part.Notes...)
	}
}

// leadsToManifests reports whether a domain's manifests are read after its own card.
// They are where the host answered, and where it was not asked because of that one card, as for a delisting.
func (reg *registration) leadsToManifests() bool {
	switch {
	case reg.source.Kind == agent.Inline:
		return false
	case reg.fetch == nil:
		return reg.refusal != nil && reg.refusal.Kind == fault.Conflict
	}
	return reg.fetch.Answer.Status != 0 && reg.fetch.Answer.Status != http.StatusTooManyRequests
}

// foundNoCard reports whether a domain simply has no card of its own, so that none was left out.
func (reg *registration) foundNoCard() bool {
	if reg.fetch == nil || reg.fetch.Failure == nil {
		return false
	}
	return slices.Contains([]string{"not-found", "gone", "html-page"}, reg.fetch.Failure.Code)
}

// skipOwnCard names the domain's own card first among what was left out, and once, though a manifest may name it too.
func skipOwnCard(result *wire.Registered, address string, refusal *fault.Error) {
	others := slices.DeleteFunc(result.Skipped, func(skip wire.Skipped) bool { return skip.URL == address })
	result.Skipped = slices.Insert(others, 0, wire.Skipped{URL: address, Reason: refusal.Message})
}

// withSkipped adds to the refusal of a domain's own card what its ARD manifests named in vain.
func withSkipped(refusal fault.Error, result wire.Registered) *fault.Error {
	if len(result.Skipped) == 0 {
		return &refusal
	}
	refusal.Message += " The domain's ARD manifests gave no agent either"
	if count := len(result.Skipped) + result.MoreSkipped; count > 1 {
		refusal.Message += fmt.Sprintf("; %d entries or documents were left out, and the findings name %d. The first", count, len(result.Skipped))
	}
	refusal.Message += ": " + result.Skipped[0].Reason
	refusal.Findings = slices.Clone(refusal.Findings)
	for _, skip := range result.Skipped {
		message := skip.URL + ": " + strings.TrimPrefix(skip.Reason, skip.URL+": ")
		refusal.Findings = append(refusal.Findings, card.Finding{Level: card.LevelError, Code: "left-out", Message: message})
	}
	return &refusal
}
