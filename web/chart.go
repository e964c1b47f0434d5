package web

import (
	"fmt"
	"slices"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

// The chart's measures, in the units of its SVG.
const (
	chartSlots  = 30
	slotWidth   = 10
	chartHeight = 40
	lowestBar   = 6
)

// chart draws the recent checks of a card, oldest first, each as high as it was slow.
type chart struct {
	Bars    []bar
	Summary string
}

type bar struct {
	X, Y, Height int
	Tone, Title  string
}

func newChart(newestFirst []wire.Check) chart {
	checks := newestFirst[:min(len(newestFirst), chartSlots)]
	slowest := 1
	for _, check := range checks {
		slowest = max(slowest, check.Millis)
	}
	bars := slices.Repeat([]bar{{Height: lowestBar, Tone: "unused"}}, chartSlots)
	good := len(checks)
	for i, check := range checks {
		b := bar{Height: lowestBar + (chartHeight-lowestBar)*check.Millis/slowest, Tone: "good"}
		b.Title = fmt.Sprintf("%s: %s, %d ms", check.At.UTC().Format("2 Jan 15:04 UTC"), wording.Outcome(check.Outcome), check.Millis)
		switch check.Outcome {
		case wire.OutcomeFailed, wire.OutcomeRefused:
			b.Tone = "bad"
			b.Height = chartHeight
			good--
		case wire.OutcomeChanged:
			b.Tone = "changed"
		}
		bars[chartSlots-1-i] = b
	}
	for i := range bars {
		bars[i].X = i * slotWidth
		bars[i].Y = chartHeight - bars[i].Height
	}
	summary := fmt.Sprintf("%d of %s gave a good card. The slowest took %s ms.", good, wording.Count(len(checks), "recent check"), wording.Number(slowest))
	return chart{Bars: bars, Summary: summary}
}
