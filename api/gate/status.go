package gate

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/agentdex-project/agentdex/registry"
)

var statuses = map[registry.Kind]int{
	registry.Internal:        http.StatusInternalServerError,
	registry.Invalid:         http.StatusBadRequest,
	registry.Unauthenticated: http.StatusUnauthorized,
	registry.Forbidden:       http.StatusForbidden,
	registry.NotFound:        http.StatusNotFound,
	registry.Conflict:        http.StatusConflict,
	registry.Expired:         http.StatusGone,
	registry.Refused:         http.StatusUnprocessableEntity,
	registry.TooMany:         http.StatusTooManyRequests,
	registry.Unavailable:     http.StatusServiceUnavailable,
}

// Explain returns what a caller may be told of an error, and logs the cause of one that they may not.
func Explain(ctx context.Context, err error) *registry.Error {
	explained := registry.Explain(err)
	if explained.Kind == registry.Internal && !errors.Is(err, context.Canceled) {
		slog.ErrorContext(ctx, "a request failed", "error", err)
	}
	return explained
}

// Status returns the HTTP status of an error, and sets the headers that go with it.
func Status(header http.Header, err *registry.Error) int {
	header.Set("Cache-Control", "no-store")
	if err.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(err.RetryAfter.Seconds())))
	}
	if err.Kind == registry.Unauthenticated {
		header.Set("WWW-Authenticate", "Bearer")
	}
	return statuses[err.Kind]
}
