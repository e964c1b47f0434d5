package agent

import (
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// RulesChanged is a block, a proof or trusted keys that came or went. The agent has the new Rules already.
type RulesChanged struct {
	// Rereadings were made under the new trusted keys.
	Rereadings Rereadings
}

func (r RulesChanged) applyTo(c *change) error {
	c.cause.Summary = "the rules for its domain changed"
	c.reread(r.Rereadings)
	if c.Accepted == nil {
		c.review() // a proof can list it
	}
	return nil
}

// Reverified is new verdicts on the stored cards, under a key set that has just been fetched.
type Reverified struct {
	URL, Fingerprint string
	// LastVersion is the agent's when they were loaded.
	LastVersion int
	Rereadings  Rereadings
}

func (r Reverified) applyTo(c *change) error {
	// Where the agent has changed meanwhile, saving it as it is has the key set checked again.
	if r.LastVersion != c.LastVersion || !c.reread(r.Rereadings) {
		return nil
	}
	c.review()
	c.Crawl.SettledByReader = 0
	c.Crawl.KeySets = c.KeySets()
	if _, used := c.Crawl.KeySets[r.URL]; used {
		// Also where a version could not be read again, or it would be due for ever.
		c.Crawl.KeySets[r.URL] = r.Fingerprint
	}
	if c.Crawl.Refused && c.Crawl.NextAt.After(c.now) {
		// The live card was refused, perhaps for these keys, and its bytes are not kept.
		c.Crawl.NextAt = c.now
	}
	return nil
}

// NeedsKeys reports whether a verdict can bear on the agent's listing, so that its key sets are worth following.
func (a Agent) NeedsKeys() bool {
	return !a.Gone && !a.Dropped && !a.isDelisted() && !a.isBlocked() && a.Status != wire.Rejected
}

// Probed is the result of calling the agent's endpoint.
type Probed wire.Probe

func (p Probed) applyTo(c *change) error {
	c.Probe = new(wire.Probe(p))
	return nil
}

// Dropped says that an origin's ARD manifests no longer name the agent. One that was also registered by itself stays.
type Dropped struct{ Origin string }

func (d Dropped) applyTo(c *change) error {
	c.cause.Summary = "its ARD manifest dropped it"
	if c.IsSpokenForBy(d.Origin) {
		c.Queries = nil
		c.Identifier = ""
	}
	if c.Manifest == d.Origin {
		c.Dropped = true
	}
	return nil
}

// Expired deletes a stranger's agent that has been pending for a time. Anyone can register it again.
type Expired struct{ After time.Duration }

func (e Expired) applyTo(c *change) error {
	if c.PendingSince != nil && !c.Private && c.now.Sub(*c.PendingSince) >= e.After {
		c.Deleted = true
		c.record("expire", c.CardURL(), "no curator decided on it within --pending-expiry")
	}
	return nil
}

// Upgraded completes an agent that an earlier release stored.
type Upgraded struct {
	// Source is the stored one as it is written today.
	Source Source
	// Rejections are those of its rejected versions.
	Rejections []Rejection
	// Readings, by number, let today's rules compare its versions before the first poll has verified them again.
	Readings map[int]card.Reading
}

func (u Upgraded) applyTo(c *change) error {
	c.Source = u.Source
	c.Revision = max(c.Revision, 1)
	c.Rejections = slices.Concat(c.Rejections, u.Rejections)
	for _, version := range c.Versions() {
		if reading, given := u.Readings[version.Number]; given {
			version.Reading = reading
		}
	}
	if !c.candidateIs(VersionWaiting) {
		return nil
	}
	if len(c.secretRisks(c.Candidate)) > 0 {
		c.Candidate.Reasons = c.reasonsToWait(c.Candidate)
	}
	c.rejectIfHeld()
	return nil
}
