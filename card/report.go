package card

import (
	"fmt"
)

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
