package card

import "slices"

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
