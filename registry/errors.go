package registry

import (
	"cmp"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// Explain returns what a caller may be told of any error.
func Explain(err error) *fault.Error { return explain.Error(err) }

func invalid(err error) *fault.Error { return &fault.Error{Kind: fault.Invalid, Message: err.Error()} }

// errNoAgent is the one answer for an agent that is absent and for one that is hidden.
var errNoAgent = fault.Errorf(fault.NotFound, "there is no agent with this id")

// refused explains why a card is not taken, by the first of its errors.
func refused(host string, findings []card.Finding) *fault.Error {
	cause, _ := card.FirstError(findings)
	message := cause.Message + " " + cause.Remedy
	if !strings.Contains(cause.Message, host) {
		message = host + ": " + message
	}
	return &fault.Error{Kind: fault.Refused, Message: message, Findings: findings}
}

// firstOf returns the first of several checks that failed.
func firstOf(checks ...error) error { return cmp.Or(checks...) }
