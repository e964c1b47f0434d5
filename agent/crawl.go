package agent

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Crawl is the state of polling one agent.
type Crawl struct {
	NextAt time.Time
	// Fence is the fencing token of the last fetch applied. A result with a lower one is out of date.
	Fence     int64
	CheckedAt time.Time
	GoodAt    time.Time
	// NewerTriedAt is when the newer well-known name was last tried.
	NewerTriedAt time.Time
	// SettledByReader is card.Revision where an unchanged card leaves nothing to decide, and otherwise 0.
	SettledByReader int
	Failures        int
	// FailingFor is how long checks have been seen to bring no good card.
	FailingFor time.Duration
	// NoAnswer is set when the latest check got no HTTP answer at all.
	NoAnswer bool
	// Refused is set while the last card that was served has an error.
	Refused bool
	Served
	Churn Churn
	// KeySets maps each key set that a verdict rests on to the fingerprint that it was last seen with.
	KeySets map[string]string
	Problem []card.Finding
	Recent  Recent
}

// Served describes the body that the host last sent. The zero value has the next fetch made and judged whole.
type Served struct {
	SHA256       string
	ETag         string
	LastModified string
	// Lifetime is the Cache-Control that came with it, which a 304 need not repeat.
	Lifetime string
}

// WithoutValidators makes the next request unconditional. The same body is still recognised.
func (s Served) WithoutValidators() Served { return Served{SHA256: s.SHA256, Lifetime: s.Lifetime} }

// KeptChecks is how many of an agent's latest checks are remembered.
const KeptChecks = 30

// Recent is an agent's latest checks, newest first, packed so that the crawl row stays narrow.
type Recent []byte

type packedCheck struct {
	UnixSeconds uint32
	Millis      uint16
	Outcome     uint8
}

const (
	packedCheckSize = 7
	// RecentSize is the most bytes that a Recent has.
	RecentSize = KeptChecks * packedCheckSize
)

// packedOutcomes is stored by position: add to its end only.
var packedOutcomes = []wire.Outcome{wire.OutcomeNotModified, wire.OutcomeUnchanged, wire.OutcomeChanged, wire.OutcomeRefused, wire.OutcomeFailed}

// With returns r with one more check, and without the oldest where it is full.
func (r Recent) With(check wire.Check) Recent {
	packed, _ := binary.Append(nil, binary.BigEndian, packedCheck{ // a struct of fixed size always encodes
		UnixSeconds: uint32(check.At.Unix()),
		Millis:      uint16(min(check.Millis, math.MaxUint16)),
		Outcome:     uint8(slices.Index(packedOutcomes, check.Outcome)),
	})
	return append(packed, r[:min(len(r), RecentSize-packedCheckSize)]...)
}

// Checks unpacks r.
func (r Recent) Checks() []wire.Check {
	packed := make([]packedCheck, len(r)/packedCheckSize)
	_, _ = binary.Decode(r, binary.BigEndian, packed) // sized to fit
	checks := make([]wire.Check, len(packed))
	for i, p := range packed {
		checks[i] = wire.Check{At: time.Unix(int64(p.UnixSeconds), 0).UTC(), Outcome: packedOutcomes[p.Outcome], Millis: int(p.Millis)}
	}
	return checks
}

// Latest returns the newest check, and the zero value where there is none.
func (r Recent) Latest() wire.Check {
	if len(r) == 0 {
		return wire.Check{}
	}
	return r[:packedCheckSize].Checks()[0]
}

// NeedsWholeFetch reports whether a weak validator has been believed long enough: nine times in a row, or for a day.
func (r Recent) NeedsWholeFetch(now time.Time) bool {
	const mostChecks, longest = 9, 24 * time.Hour
	for i, check := range r.Checks() {
		if check.Outcome != wire.OutcomeNotModified {
			return i > 0 && now.Sub(check.At) > longest
		}
		if i+1 == mostChecks {
			return true
		}
	}
	return false
}
