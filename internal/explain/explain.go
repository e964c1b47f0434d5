// Package explain turns any error into one that a caller may be told about.
package explain

import (
	"errors"
	"slices"
	"time"

	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

// Error returns what a caller may be told of any error. For the kind Internal, the cause belongs in the log.
func Error(err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[*search.QueryError](err); ok {
		return &fault.Error{Kind: fault.Invalid, Message: err.Error()}
	}
	if store.IsUnavailable(err) {
		return &fault.Error{Kind: fault.Unavailable, Message: "the registry's database does not answer just now; try again shortly", RetryAfter: time.Second}
	}
	return fault.Errorf(fault.Internal, "the registry failed to answer; its log has the cause")
}

// Is reports whether there is an error, of one of these kinds.
func Is(err error, kinds ...fault.Kind) bool {
	return err != nil && slices.Contains(kinds, Error(err).Kind)
}
