package wording

import "github.com/agentdex-project/agentdex/client/wire"

// Behind describes an agent whose live card was refused or rejected.
const Behind = "The host now serves another card, which was not accepted. The registry keeps the last good one."

// Status is a status as a heading. Its cause is for the registry to say.
func Status(status wire.Status) string {
	if status == wire.Pending {
		return "Waiting for review"
	}
	return capitalize(string(status))
}

// Waits says which card of an agent is in the review queue.
func Waits(status wire.Status) string {
	if status == wire.Pending {
		return "This card waits for review."
	}
	return "A newer card waits for review."
}

var outcomes = map[wire.Outcome]string{
	wire.OutcomeNotModified: "the card had not changed",
	wire.OutcomeUnchanged:   "the card had not changed",
	wire.OutcomeChanged:     "the card was new",
	wire.OutcomeRefused:     "the card was refused",
	wire.OutcomeFailed:      "the card could not be fetched",
}

// Outcome says how one fetch of a card ended.
func Outcome(outcome wire.Outcome) string { return outcomes[outcome] }
