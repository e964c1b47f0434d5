package agent

import (
	"fmt"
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

// hides reports whether a member's value does not count, once it has changed at so many fetches in a row.
func (c Churn) hides(extra card.Extra, changes int) bool {
	return extra.Transient || c[extra.Path].Changes >= changes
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
	changes := volatileAfter
	if stored == c.Candidate && c.policy.Review != ReviewAll && !c.isRejectedInPart(stored) {
		changes = 1 // it must hold still while a curator looks, and such a change would be accepted anyway
	}
	if was.Substance != is.Substance || !sameExtras(was, is, func(extra card.Extra) bool { return churn.hides(extra, changes) }) {
		return false
	}
	// A member that keeps changing must not carry in a risk, or a value that was rejected.
	if stored == c.Accepted && len(c.Rejections) > 0 && c.anyResemblesRejected(c.changedValues(fetched, nil)) {
		return false
	}
	is.Signature = was.Signature
	return len(card.Risks(was, is, c.Domain)) == 0
}

// sameExtras lets only a value be hidden. A member that comes or goes is a change, whatever it is called.
func sameExtras(was, is card.Reading, isHidden func(card.Extra) bool) bool {
	return slices.EqualFunc(was.Extras, is.Extras, func(a, b card.Extra) bool {
		return a.Path == b.Path && (a.Hash == b.Hash || (isHidden(a) && isHidden(b)))
	})
}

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

// takeBytes has the registry serve the newest bytes of the accepted version. fetched may be nil.
func (c *change) takeBytes(fetched *Version) {
	switch v := c.Accepted; {
	case fetched == nil || fetched.SHA256 == v.ServedSHA256():
	case c.policy.Review == ReviewAll && fetched.Reading.Digest() != v.Reading.Digest():
		// A member that keeps changing can say anything, and here a curator sees everything first.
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

// PreviewDigest names a card together with the agent's rejections, which a preview shows too.
func (a Agent) PreviewDigest(reading card.Reading) string {
	return card.Hash(fmt.Append(nil, Digest(reading), len(a.Rejections)))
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
