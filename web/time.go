package web

import (
	"time"

	"github.com/agentdex-project/agentdex/internal/wording"
	"github.com/agentdex-project/agentdex/store"
)

const day = 24 * time.Hour

// ago words a moment, past or to come, as exactly as a reader cares about.
func ago(moment time.Time) string {
	gap := store.Now().Sub(moment)
	var span string
	switch size := gap.Abs(); {
	case size >= 30*day:
		return moment.UTC().Format("on 2 Jan 2006")
	case size >= day:
		span = wording.Count(int(size/day), "day")
	case size >= time.Hour:
		span = wording.Count(int(size/time.Hour), "hour")
	case size >= time.Minute:
		span = wording.Count(int(size/time.Minute), "minute")
	case gap < -time.Second:
		return "within a minute"
	default:
		return "just now"
	}
	if gap < 0 {
		return "in " + span
	}
	return span + " ago"
}

func stamp(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }
