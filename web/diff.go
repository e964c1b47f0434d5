package web

import (
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

// diffRow is one field before and after.
type diffRow struct {
	Path, Kind    string
	Before, After diffSide
}

// diffSide is a value, split around the words in which the two sides differ.
type diffSide struct{ Start, Changed, End string }

func sideBySide(differences []card.Difference) []diffRow {
	rows := make([]diffRow, len(differences))
	for i, d := range differences {
		// Spaces alone divide words, so a host that differs by a letter is marked whole.
		before, after := strings.SplitAfter(d.Before, " "), strings.SplitAfter(d.After, " ")
		start := sharedWords(before, after)
		end := sharedWords(reversed(before[start:]), reversed(after[start:]))
		split := func(words []string) diffSide {
			last := len(words) - end
			return diffSide{strings.Join(words[:start], ""), strings.Join(words[start:last], ""), strings.Join(words[last:], "")}
		}
		rows[i] = diffRow{Path: d.Path, Kind: d.Kind, Before: split(before), After: split(after)}
	}
	return rows
}

func sharedWords(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

func reversed(words []string) []string {
	words = slices.Clone(words)
	slices.Reverse(words)
	return words
}
