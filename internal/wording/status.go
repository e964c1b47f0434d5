package wording

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Behind describes an agent whose live card was refused or rejected.
const Behind = "The last card that the host served was not accepted. The registry keeps the last good one."

// ChangeWaits describes an agent that has an accepted card, and another in the review queue.
const ChangeWaits = "A newer card waits for review."

// RejectedBefore comes before the reason of a rejection that still holds.
const RejectedBefore = "A curator rejected a card of this agent, and none has been accepted since."

// Status is a status as a heading. Its cause is for the registry to say.
func Status(status wire.Status) string {
	if status == wire.Pending {
		return "Waiting for review"
	}
	return capitalize(string(status))
}

var outcomes = map[wire.Outcome]string{
	wire.OutcomeNotModified: "the card had not changed",
	wire.OutcomeUnchanged:   "the card had not changed",
	wire.OutcomeChanged:     "the host served a new card",
	wire.OutcomeRefused:     "the card was refused",
	wire.OutcomeFailed:      "the card could not be fetched",
}

// Outcome says how one fetch of a card ended.
func Outcome(outcome wire.Outcome) string { return outcomes[outcome] }

// LastOutcome is how the latest fetch of an agent's card ended: unchanged, changed, refused or failed.
// It is empty where a registration's notes say that it fetched nothing.
func LastOutcome(agent wire.Agent, notes ...wire.Note) wire.Outcome {
	notFetched := slices.ContainsFunc(notes, func(note wire.Note) bool { return note.AgentID == agent.ID && note.Code == wire.NoteNotFetched })
	if notFetched || agent.Crawl == nil || len(agent.Crawl.Recent) == 0 {
		return ""
	}
	switch outcome := agent.Crawl.Recent[0].Outcome; {
	case len(agent.Crawl.Problem) > 0 && outcome != wire.OutcomeFailed:
		return wire.OutcomeRefused
	case outcome == wire.OutcomeNotModified:
		return wire.OutcomeUnchanged
	default:
		return outcome
	}
}

// MoreSkipped counts the entries of an ARD manifest that were left out and are not named.
func MoreSkipped(count int) string {
	return Number(count) + " more of the ARD manifest's entries"
}

// Fact is a label with its values, a line each.
type Fact struct {
	Label  string
	Values []string
}

// Review returns what whoever decides on a waiting card needs besides its reasons and its diff.
func Review(item wire.ReviewItem) []Fact {
	var facts []Fact
	add := func(label string, values ...string) {
		values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
		if len(values) > 0 {
			facts = append(facts, Fact{Label: label, Values: values})
		}
	}
	agent := item.Agent
	if agent.Status != wire.Listed && agent.Status != wire.Pending {
		add("Status", string(agent.Status)+": "+agent.StatusReason)
	}
	add("Signature", Signature(item.Signature)...)
	add("Visibility", Visibility(agent))
	add("Registered by", item.SubmittedBy)
	add("ARD manifest", item.Catalog)
	add("Sample queries", agent.Queries...)
	rejections := make([]string, len(item.Rejections))
	for i, rejection := range item.Rejections {
		rejections[i] = rejection.At.UTC().Format(time.DateOnly) + ": " + rejection.Reason
	}
	add("Rejected before", rejections...)
	return facts
}

// Visibility says who sees an agent while it is listed.
func Visibility(agent wire.Agent) string {
	if !agent.Private {
		return "public"
	}
	return "private, for curators" + Labelled(" and the groups ", strings.Join(agent.Groups, ", "))
}

// Signature gives a signature's verdict, and then its details, of which any may be empty.
func Signature(s card.Signature) []string {
	if !s.Status.Holds() {
		return []string{string(cmp.Or(s.Status, card.Unsigned)) + Labelled(": ", s.Reason)}
	}
	source := "a key that the card's host publishes"
	if s.KeySource == card.KeyTrusted {
		source = "a key that the registry's operator trusts"
	}
	return []string{
		string(s.Status) + ", with " + source,
		s.Reason,
		s.Algorithm + ", form " + s.Form + Labelled(", key ", s.KeyID),
	}
}
