// Package fault holds the errors that a caller may be told about.
package fault

import (
	"fmt"
	"time"

	"github.com/agentdex-project/agentdex/card"
)

// Kind is the class of an error, which each protocol maps to its own codes.
type Kind int

// The kinds of error.
const (
	Internal Kind = iota
	Invalid
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	// Expired is a feed cursor that is older than the feed.
	Expired
	// Refused is a card or a proof that was fetched, or tried for, and will not do.
	Refused
	TooMany
	Unavailable
)

// Error is a failure that its caller may be told about.
type Error struct {
	Kind       Kind
	Message    string
	Findings   []card.Finding
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error of a kind. Its message may quote the caller, so secrets in it are masked.
func Errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: card.Mask(fmt.Sprintf(format, args...))}
}
