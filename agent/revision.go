package agent

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// Change is what last raised an agent's revision.
type Change struct {
	// Summary completes "since then, …".
	Summary string `json:"summary,omitempty"`
	By      string `json:"by,omitempty"`
	// Request is a hash of the decision, where that named its revision.
	Request string `json:"request,omitempty"`
}

// requestHash is the same for a request that is sent again. Without a revision, that cannot be told from a new one.
func requestHash[Request wire.Decision | string](who Actor, revision *int, request Request) string {
	if revision == nil {
		return ""
	}
	encoded, _ := json.Marshal(request) // strings, numbers and booleans always encode
	return card.Hash(fmt.Append(encoded, *revision, who.Subject))
}

// repeats reports whether a request made the latest change, as after a double click.
func (a Agent) repeats(request string) bool { return request != "" && request == a.LastChange.Request }

// revisedPart is all of an agent that a decision can depend on.
type revisedPart struct {
	identity              string
	status                wire.Status
	queued                bool
	accepted, candidate   revisedVersion
	suspension            string
	featured, private     bool
	note                  string
	tags, groups, queries string
}

type revisedVersion struct {
	number  int
	state   VersionState
	verdict card.Verdict
}

func revisedPartOf(a Agent) revisedPart {
	version := func(v *Version) revisedVersion {
		if v == nil {
			return revisedVersion{}
		}
		return revisedVersion{number: v.Number, state: v.State, verdict: v.Reading.Signature.Status}
	}
	join := func(texts []string) string { return strings.Join(texts, "\x00") }
	return revisedPart{
		identity: a.Identity, status: a.Status, queued: a.Queued, accepted: version(a.Accepted), candidate: version(a.Candidate),
		suspension: a.Suspension, featured: a.Featured, private: a.Private, note: a.CuratorNote,
		tags: join(a.CuratorTags), groups: join(a.Groups), queries: join(a.Queries),
	}
}

// checkRevision refuses a decision that was made on an earlier state. seen is nil where the caller names none.
func (a Agent) checkRevision(who Actor, seen *int) error {
	if seen == nil || *seen == a.Revision {
		return nil
	}
	latest := ""
	if a.LastChange.Summary != "" {
		latest = " Most recently, " + a.LastChange.Summary
		if who.IsCurator && a.LastChange.By != "" {
			latest += fmt.Sprintf(" (by %s)", a.LastChange.By)
		}
		latest += "."
	}
	return fault.Errorf(fault.Conflict, "the agent has changed since you saw it: you saw revision %d, and it is at %d.%s It is %s now; look at it again",
		*seen, a.Revision, latest, a.Status)
}
