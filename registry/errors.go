package registry

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

// Explain returns what a caller may be told of any error. For the kind Internal, the cause belongs in the log.
func Explain(err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[*search.QueryError](err); ok || errors.Is(err, cursor.ErrInvalid) {
		return invalid(err)
	}
	if store.IsUnavailable(err) {
		return &fault.Error{Kind: fault.Unavailable, Message: "the registry's database does not answer just now; try again shortly", RetryAfter: time.Second}
	}
	return fault.Errorf(fault.Internal, "the registry failed to answer; its log has the cause")
}

func invalid(err error) *fault.Error { return &fault.Error{Kind: fault.Invalid, Message: err.Error()} }

// errNoAgent is the one answer for an agent that is absent and for one that is hidden.
var errNoAgent = fault.Errorf(fault.NotFound, "there is no agent with this id")

// orNotFound replaces the store's ErrNotFound.
func orNotFound(err error, replacement *fault.Error) error {
	if errors.Is(err, store.ErrNotFound) {
		return replacement
	}
	return err
}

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
