package web

import (
	"strconv"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/registry"
)

const day = 24 * time.Hour

// ago words a moment, past or to come, as exactly as a reader cares about.
func ago(moment time.Time) string {
	gap := registry.Now().Sub(moment)
	var span string
	switch size := gap.Abs(); {
	case size >= 30*day:
		return moment.UTC().Format("on 2 Jan 2006")
	case size >= day:
		span = plural(int(size/day), "day")
	case size >= time.Hour:
		span = plural(int(size/time.Hour), "hour")
	case size >= time.Minute:
		span = plural(int(size/time.Minute), "minute")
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

// number groups the digits of a count in threes.
func number(count int) string {
	digits := strconv.Itoa(count)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return number(count) + " " + noun + "s"
}

// sentence makes one of an error's message. A first word that is a host or a parameter keeps its case.
func sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if text != "" && !strings.HasSuffix(text, ".") {
		text += "."
	}
	return text
}

func shortHash(hash string) string { return hash[:min(len(hash), 12)] }
