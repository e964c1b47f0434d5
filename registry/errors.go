package registry

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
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

// Explain returns what a caller may be told of any error. For the kind Internal, the cause belongs in the log.
func Explain(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[*search.QueryError](err); ok || errors.Is(err, cursor.ErrInvalid) {
		return invalid(err)
	}
	if store.IsUnavailable(err) {
		return &Error{Kind: Unavailable, Message: "the registry's database does not answer just now; try again shortly", RetryAfter: time.Second}
	}
	return Errorf(Internal, "the registry failed to answer; its log has the cause")
}

func invalid(err error) *Error { return &Error{Kind: Invalid, Message: err.Error()} }

// errNoAgent is the one answer for an agent that is absent and for one that is hidden.
var errNoAgent = Errorf(NotFound, "there is no agent with this id")

// orNotFound replaces the store's ErrNotFound.
func orNotFound(err error, replacement *Error) error {
	if errors.Is(err, store.ErrNotFound) {
		return replacement
	}
	return err
}

// refused explains why a card is not taken, by the first of its errors.
func refused(host string, findings []card.Finding) *Error {
	cause, _ := card.FirstError(findings)
	message := cause.Message + " " + cause.Remedy
	if !strings.Contains(cause.Message, host) {
		message = host + ": " + message
	}
	return &Error{Kind: Refused, Message: message, Findings: findings}
}

// Limits on what callers write, in characters.
const (
	maxName   = 100
	maxReason = 2000
)

// checkText refuses what is too long or is not plain text.
func checkText(what, text string, limit int) error {
	switch {
	case utf8.RuneCountInString(text) > limit:
		return Errorf(Invalid, "the %s is longer than the limit of %d characters", what, limit)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, func(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) }):
		return Errorf(Invalid, "the %s has control characters, or is not UTF-8", what)
	}
	return nil
}

// requireText is checkText for what may not be left out.
func requireText(what, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return Errorf(Invalid, "give a %s", what)
	}
	return checkText(what, text, limit)
}

// checkNames checks a list of tags or groups.
func checkNames(what string, names []string) error {
	const most = 50
	if len(names) > most {
		return Errorf(Invalid, "there are more than the limit of %d %ss", most, what)
	}
	for _, name := range names {
		if err := requireText(what, name, maxName); err != nil {
			return err
		}
	}
	return nil
}

// firstOf returns the first of several checks that failed.
func firstOf(checks ...error) error { return cmp.Or(checks...) }
