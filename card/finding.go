package card

import (
	"fmt"
	"slices"
)

// Level is how much a finding matters.
type Level string

// The levels. Only an error stops a listing.
const (
	LevelError   Level = "error"
	LevelWarning Level = "warning"
	LevelNote    Level = "note"
)

// Finding is one thing that a publisher should know or fix.
type Finding struct {
	Level Level `json:"level"`
	// Code is stable, in kebab case, and listed in docs/findings.md.
	Code string `json:"code"`
	// Pointer is a JSON pointer into the card; "" is the whole document.
	Pointer string `json:"pointer"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// FirstError returns the first finding that stops a listing.
func FirstError(findings []Finding) (Finding, bool) {
	i := slices.IndexFunc(findings, func(f Finding) bool { return f.Level == LevelError })
	if i < 0 {
		return Finding{}, false
	}
	return findings[i], true
}

// SortFindings puts errors first, then warnings, then notes, and keeps the order within each.
func SortFindings(findings []Finding) {
	levels := []Level{LevelError, LevelWarning, LevelNote}
	slices.SortStableFunc(findings, func(a, b Finding) int { return slices.Index(levels, a.Level) - slices.Index(levels, b.Level) })
}

const (
	maxFindingsOfCode = 20
	maxFindingLength  = 400
)

// report collects findings, bounded in number and length.
type report struct {
	findings []Finding
	counts   map[string]int
	omitted  int
}

// quoted is a publisher's text in a message.
type quoted string

func (q quoted) String() string { return Quote(string(q)) }

func (r *report) add(code code, at *node, format string, args ...any) {
	if r.counts == nil {
		r.counts = map[string]int{}
	}
	if r.counts[code.name]++; r.counts[code.name] > maxFindingsOfCode {
		r.omitted++
		return
	}
	r.keep(code, at.pointer(), fmt.Sprintf(format, args...))
}

func (r *report) keep(code code, pointer, message string) {
	r.findings = append(r.findings, code.at(Cut(pointer, maxFindingLength), Cut(message, maxFindingLength)))
}

// sorted returns errors, then warnings, then notes, each in the order of reading.
func (r *report) sorted() []Finding {
	if r.omitted > 0 {
		r.keep(codeMoreFindings, "", fmt.Sprintf("%d more findings of the same kinds are not shown.", r.omitted))
	}
	SortFindings(r.findings)
	return distinct(r.findings, itself)
}
