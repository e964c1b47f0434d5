package web

import (
	"html/template"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

// review is the panel of a card that waits, which the queue and the agent's page both show.
type review struct {
	wire.ReviewItem
	Name     string
	Monogram monogram
	Marks    template.HTML
	Facts    []wording.Fact
	Forms    forms
}

func newReview(item wire.ReviewItem, forms forms) review {
	// The agent's signature and health are those of the accepted card.
	waiting := item.Agent
	waiting.Signature = item.Signature
	waiting.Health = wire.HealthUnknown
	profile := newProfile(waiting)
	return review{ReviewItem: item, Name: profile.Name, Monogram: profile.Monogram, Marks: profile.Marks, Facts: wording.Review(item), Forms: forms}
}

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
		shorter := min(len(before), len(after))
		var start, end int
		for start < shorter && before[start] == after[start] {
			start++
		}
		for start+end < shorter && before[len(before)-1-end] == after[len(after)-1-end] {
			end++
		}
		split := func(words []string) diffSide {
			last := len(words) - end
			return diffSide{strings.Join(words[:start], ""), strings.Join(words[start:last], ""), strings.Join(words[last:], "")}
		}
		rows[i] = diffRow{Path: d.Path, Kind: d.Kind, Before: split(before), After: split(after)}
	}
	return rows
}
