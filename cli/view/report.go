package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

var levels = []struct {
	level card.Level
	style terminal.Style
}{{card.LevelError, terminal.Red}, {card.LevelWarning, terminal.Yellow}, {card.LevelNote, terminal.Blue}}

var revalidations = map[wire.Revalidation]string{
	wire.RevalidationWorks:       "works: an unchanged card answers 304",
	wire.RevalidationIgnored:     "ignored: an unchanged card is sent again",
	wire.RevalidationBodyChanged: "the bytes differ on each request",
	wire.RevalidationFailed:      "the conditional request failed",
	wire.RevalidationNotOffered:  "not offered: there is no ETag or Last-Modified",
}

var olderPaths = map[wire.OlderPath]string{
	wire.OlderPathAbsent:    "is not served",
	wire.OlderPathSame:      "serves the same card",
	wire.OlderPathDifferent: "serves another card",
	wire.OlderPathOnly:      "is the only one that has the card",
}

// AtLevel returns the findings of one level.
func AtLevel(findings []card.Finding, level card.Level) []card.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f card.Finding) bool { return f.Level != level })
}

// Report writes the verdict on a card, what was read, how it is served and what to fix.
func Report(p *terminal.Printer, subject string, report wire.Report) {
	switch {
	case !report.IsCard:
		p.Styledf(terminal.Red, "✗ %s gave no agent card.", subject)
	case !report.Listable:
		p.Styledf(terminal.Red, "✗ %s cannot be listed: %s.", subject, tally(report.Findings))
	default:
		p.Styledf(terminal.Green, "✓ %s can be listed: %s.", subject, tally(report.Findings))
	}
	if report.Agent != nil {
		describeCard(p, *report.Agent)
	}
	if report.Serving != nil {
		describeServing(p, *report.Serving)
	}
	Findings(p, report.Findings)
}

func tally(findings []card.Finding) string {
	var counts []string
	for _, each := range levels {
		if n := len(AtLevel(findings, each.level)); n > 0 {
			counts = append(counts, wording.Count(n, string(each.level)))
		}
	}
	return cmp.Or(list(counts), "nothing to fix")
}

func describeServing(p *terminal.Printer, s wire.Serving) {
	p.Heading(terminal.Bold, "Serving")
	p.Field("Address", s.URL)
	if len(s.Redirects) > 0 {
		p.Field("Redirected to", s.FinalURL+remark(wording.Count(len(s.Redirects), "hop")))
	}
	p.Field("Answer", fmt.Sprintf("%s of %s in %d ms", wording.Count(s.Bytes, "byte"), cmp.Or(s.ContentType, "no content type"), s.Millis))
	freshness := "no lifetime is given"
	if s.FreshSeconds != nil {
		freshness = "fresh for " + (time.Duration(*s.FreshSeconds) * time.Second).String()
	}
	p.Field("Caching", freshness+remark(s.CacheControl))
	p.Field("Revalidation", revalidations[s.Revalidation])
	p.Field("Older path", wording.Labelled(card.LegacyPath+" ", olderPaths[s.OlderPath]))
}

// Findings writes findings by level, each with its place in the card and its remedy.
func Findings(p *terminal.Printer, findings []card.Finding) {
	for _, each := range levels {
		group := AtLevel(findings, each.level)
		if len(group) > 0 {
			p.Heading(each.style, wording.Count(len(group), string(each.level)))
		}
		for _, f := range group {
			p.Paragraph(2, terminal.Bold, f.Code+wording.Labelled(" at ", f.Pointer))
			p.Paragraph(4, terminal.Normal, f.Message)
			p.Paragraph(4, terminal.Normal, wording.Labelled("Fix: ", f.Remedy))
		}
	}
}

// Sentence puts a finding on one line.
func Sentence(f card.Finding) string {
	return card.Plain(f.Code + wording.Labelled(" at ", f.Pointer) + ": " + f.Message + " " + f.Remedy)
}

// Causes has a line for each error behind a refusal, without what its detail says already.
func Causes(detail string, findings []card.Finding) []string {
	var lines []string
	for _, f := range AtLevel(findings, card.LevelError) {
		if !strings.Contains(detail, f.Message) {
			lines = append(lines, Sentence(f))
		} else if f.Pointer != "" {
			lines = append(lines, card.Plain(f.Code+" at "+f.Pointer))
		}
	}
	return lines
}
