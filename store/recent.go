package store

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
)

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
	recentSize      = KeptChecks * packedCheckSize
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
	return append(packed, r[:min(len(r), recentSize-packedCheckSize)]...)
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
