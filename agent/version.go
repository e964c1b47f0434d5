package agent

import (
	"bytes"
	"cmp"
	"maps"
	"time"

	"github.com/agentdex-project/agentdex/card"
)

// VersionState is what became of a version.
type VersionState string

// The states of a version. One that was accepted stays so after a newer one is.
const (
	VersionAccepted VersionState = "accepted"
	VersionWaiting  VersionState = "waiting"
	VersionRejected VersionState = "rejected"
	// VersionSuperseded was still waiting when the live card moved on.
	VersionSuperseded VersionState = "superseded"
)

// Version is one card of an agent that differs in substance from the one before it.
type Version struct {
	Number int
	// SHA256, ContentHash and Body are of the bytes in which it was first seen.
	SHA256      string
	ContentHash string
	Body        []byte
	// Bytes is the size of Body, which is loaded only to be read again.
	Bytes int
	// LatestSHA256 is set where newer bytes of an accepted version say the same. LatestBody is those, until they are saved.
	LatestSHA256 string
	LatestBody   []byte
	// URL and FinalHost are where the card was fetched from, which decides the keys that are allowed.
	URL       string
	FinalHost string

	State   VersionState
	Reasons []card.Reason
	// Decision is the reason given for approving or rejecting it.
	Decision string
	// Minor is set where only members outside the schema changed. Such versions are the first to be pruned.
	Minor      bool
	SeenAt     time.Time
	AcceptedAt *time.Time

	Derived
}

// ServedSHA256 is the hash of the bytes that the registry serves for the version.
func (v Version) ServedSHA256() string { return cmp.Or(v.LatestSHA256, v.SHA256) }

// Derived is the part of a version that follows from its bytes, the reader and the keys.
type Derived struct {
	// ReaderRevision is the card.Revision that read it.
	ReaderRevision int
	Reading        card.Reading
	// Proven is the signature as it was when it last held. It outlives the withdrawal of the key.
	Proven *card.Signature
	// KeySets maps the URL of each key set that the verdict rests on to its fingerprint.
	KeySets map[string]string
	// KeysLostAt is since when a key set has been unreachable.
	KeysLostAt *time.Time
}

// Rereadings holds stored versions that were verified and read again, by number.
type Rereadings map[int]Rereading

// Rereading is what a stored version's bytes give now.
type Rereading struct {
	Derived Derived
	// KeySets and TrustedKeys are what the version rested on when it was loaded.
	KeySets     map[string]string
	TrustedKeys []byte
}

// Weakens reports whether any of the rereadings takes a good verdict from a version.
func (r Rereadings) Weakens(a Agent) bool {
	for _, version := range a.Versions() {
		again, reread := r[version.Number]
		if reread && version.Reading.Signature.Status.Holds() && !again.Derived.Reading.Signature.Status.Holds() {
			return true
		}
	}
	return false
}

// reread leaves a version whose keys have changed since it was loaded, as that verdict may be the newer one.
// It reports whether it took them all.
func (c *change) reread(rereadings Rereadings) bool {
	all := true
	for _, version := range c.Versions() {
		again, reread := rereadings[version.Number]
		switch {
		case !reread:
		case maps.Equal(again.KeySets, version.KeySets) && bytes.Equal(again.TrustedKeys, c.Rules.TrustedKeys):
			version.Derived = again.Derived
		default:
			all = false
		}
	}
	return all
}

// KeySets joins those of the accepted version and the candidate.
func (a Agent) KeySets() map[string]string {
	keySets := map[string]string{}
	for _, version := range a.Versions() {
		maps.Copy(keySets, version.KeySets)
	}
	return keySets
}
