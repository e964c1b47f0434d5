package agent

import (
	"net/url"
	"slices"

	"github.com/agentdex-project/agentdex/card"
)

// volatileAfter is at how many fetches in a row a member outside the schema must change to stop counting.
const volatileAfter = 3

// Churn follows, by path, the members outside the schema that changed at the latest fetch.
type Churn map[string]Streak

// Streak is a member's latest value, as a hash, and at how many fetches in a row it has changed.
type Streak struct {
	Hash    string `json:"hash"`
	Changes int    `json:"changes"`
}

// after returns the churn once a card has been fetched. last, which may be nil, is the version served before it.
func (c Churn) after(last, fetched *Version) Churn {
	if last == nil {
		return nil
	}
	before := Churn{}
	for _, extra := range last.Reading.Extras {
		before[extra.Path] = Streak{Hash: extra.Hash}
	}
	next := Churn{}
	for _, extra := range fetched.Reading.Extras {
		streak, known := c[extra.Path]
		if !known {
			streak, known = before[extra.Path]
		}
		if known && !extra.Transient && streak.Hash != extra.Hash {
			next[extra.Path] = Streak{Hash: extra.Hash, Changes: streak.Changes + 1}
		}
	}
	return next
}

func (c Churn) hides(extra card.Extra) bool {
	return extra.Transient || c[extra.Path].Changes >= volatileAfter
}

func (c Churn) hidesAny() bool {
	for _, streak := range c {
		if streak.Changes >= volatileAfter {
			return true
		}
	}
	return false
}

// recognize returns the agent's version that says the same as a fetched card, or else a copy of that card.
func (c *change) recognize(fetched *Version, churn Churn) *Version {
	for _, version := range c.Versions() {
		// At another host other keys are allowed, so the card is judged afresh.
		if authorityOf(version.URL) != authorityOf(fetched.URL) {
			continue
		}
		if version.SHA256 == fetched.SHA256 {
			return version
		}
		if sameSigner(version, fetched) && c.sameSubstance(version, fetched, churn) {
			return version
		}
	}
	return clone(fetched)
}

func (c *change) sameSubstance(stored, fetched *Version, churn Churn) bool {
	was, is := stored.Reading, fetched.Reading
	if _, unfit := card.FirstError(is.Findings); unfit || was.SecretsDigest != is.SecretsDigest {
		return false
	}
	if stored.ContentHash == fetched.ContentHash {
		return true
	}
	counted := func(extras []card.Extra) []card.Extra { return slices.DeleteFunc(slices.Clone(extras), churn.hides) }
	if was.Substance != is.Substance || !slices.EqualFunc(counted(was.Extras), counted(is.Extras), sameExtra) {
		return false
	}
	// A member that keeps changing must not carry a risk in.
	is.Signature = was.Signature
	return len(card.Risks(was, is, c.Domain)) == 0
}

func sameExtra(a, b card.Extra) bool { return a.Path == b.Path && a.Hash == b.Hash }

// sameSigner allows for servers that sign afresh on each request.
func sameSigner(stored, fetched *Version) bool {
	was, is := stored.Reading.Signature, fetched.Reading.Signature
	keysAreAway := stored.KeysLostAt != nil && fetched.KeysLostAt != nil && is.Status == card.Unverifiable
	if keysAreAway {
		return was.KeyID == is.KeyID
	}
	return was.Status == is.Status && was.KeySource == is.KeySource && sameKey(was, is)
}

func sameKey(a, b card.Signature) bool {
	return a.KeyID == b.KeyID && a.KeyThumbprint == b.KeyThumbprint
}

// takeBytes has the registry serve the newest bytes of an accepted version. fetched may be nil.
func (v *Version) takeBytes(fetched *Version) {
	switch {
	case fetched == nil || fetched.SHA256 == v.ServedSHA256():
	case fetched.Reading.Signature.Status != v.Reading.Signature.Status:
		// Its keys are out of reach, so the mark does not hold for these bytes.
	case fetched.Reading.Signature.Status != card.Unsigned && fetched.ContentHash == v.ContentHash:
		// It is only signed afresh, which some servers do for each request.
		v.LatestSHA256, v.LatestBody = "", nil
	case fetched.SHA256 == v.SHA256:
		v.LatestSHA256, v.LatestBody = "", nil
	default:
		v.LatestSHA256, v.LatestBody = fetched.SHA256, fetched.Body
	}
}

// Digest names what a card says and who signed it. It is the same for cards that differ in nothing of substance.
func Digest(reading card.Reading) string {
	return card.Hash([]byte(reading.Digest() + " " + string(reading.Signature.Status) + " " + reading.Signature.KeyThumbprint))
}

// authorityOf returns the host and port of a URL, or of a gRPC address.
func authorityOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Host
	}
	return address
}

// Server is the host and port that the card is fetched from.
func (s Source) Server() string { return authorityOf(s.URL) }

// EndpointServer is the host and port of the accepted card's preferred endpoint.
func (a Agent) EndpointServer() string { return authorityOf(a.Accepted.Reading.Card.Interfaces[0].URL) }
