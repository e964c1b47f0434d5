package gate

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

var statuses = map[fault.Kind]int{
	fault.Internal:        http.StatusInternalServerError,
	fault.Invalid:         http.StatusBadRequest,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Expired:         http.StatusGone,
	fault.Refused:         http.StatusUnprocessableEntity,
	fault.TooMany:         http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
}

// Explain returns what a caller may be told of an error, and logs the cause of one that they may not.
func Explain(ctx context.Context, err error) *fault.Error {
	explained := explain.Error(err)
	if explained.Kind == fault.Internal && !errors.Is(err, context.Canceled) {
		slog.ErrorContext(ctx, "a request failed", "error", err)
	}
	return explained
}

// Status returns the HTTP status of an error, and sets the headers that go with it.
func Status(header http.Header, err *fault.Error) int {
	httpmsg.NoStore(header)
	if err.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(err.RetryAfter.Seconds())))
	}
	if err.Kind == fault.Unauthenticated {
		header.Set("WWW-Authenticate", "Bearer")
	}
	return statuses[err.Kind]
}

// RefuseJSONRPC answers with an error's HTTP status, and a JSON-RPC error that says why. id is the call's, or nil.
func RefuseJSONRPC(c echo.Context, id json.RawMessage, err *fault.Error) error {
	const serverError = -32000
	return c.JSON(Status(c.Response().Header(), err), echo.Map{
		"jsonrpc": "2.0", "id": id, "error": echo.Map{"code": serverError, "message": err.Message},
	})
}
