package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// statusClientGone is nginx's code for a client that hung up, which must not count as a failure of the server.
const statusClientGone = 499

var errTimedOut = &fault.Error{
	Kind: fault.Unavailable, RetryAfter: time.Second,
	Message: fmt.Sprintf("the request took longer than the limit of %.0f seconds; try again", handlerDeadline.Seconds()),
}

// sendProblem answers any error as RFC 9457 describes.
func sendProblem(err error, c echo.Context) {
	if c.Response().Committed {
		return
	}
	header := c.Response().Header()
	problem := problemOf(c.Request().Context(), header, err)
	problem.Type = "about:blank"
	problem.Title = http.StatusText(problem.Status)
	httpmsg.NoStore(header)
	header.Set(echo.HeaderContentType, "application/problem+json")
	_ = c.JSON(problem.Status, problem) // it fails only where the client has gone
}

func problemOf(ctx context.Context, header http.Header, err error) rest.Problem {
	if isTooLarge(err) {
		return rest.Problem{Status: http.StatusRequestEntityTooLarge, Detail: fmt.Sprintf("the body is larger than the limit of %d MiB", maxBodyBytes>>20)}
	}
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok && refusal.Code < http.StatusInternalServerError {
		return rest.Problem{Status: refusal.Code, Detail: fmt.Sprint(refusal.Message)}
	}
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return rest.Problem{Status: statusClientGone, Detail: "the client closed the connection"}
	}
	if errors.Is(err, context.DeadlineExceeded) && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = errTimedOut
	}
	explained := gate.Explain(ctx, err)
	return rest.Problem{Status: gate.Status(header, explained), Detail: explained.Message, Findings: explained.Findings}
}

func isTooLarge(err error) bool {
	_, ok := errors.AsType[*http.MaxBytesError](err)
	return ok
}

// unrouted tells a wrong method from a wrong path, which echo does not do under a RouteNotFound.
func unrouted(c echo.Context) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		trial := c.Echo().NewContext(c.Request(), nil)
		c.Echo().Router().Find(method, echo.GetPath(c.Request()), trial)
		if trial.Path() == c.Path() {
			continue
		}
		allowed = append(allowed, method)
		if method == http.MethodGet {
			allowed = append(allowed, http.MethodHead)
		}
	}
	if allowed == nil {
		return fault.Errorf(fault.NotFound, "the API has no such path; /openapi.yaml lists them")
	}
	methods := strings.Join(allowed, ", ")
	c.Response().Header().Set(echo.HeaderAllow, methods)
	return echo.NewHTTPError(http.StatusMethodNotAllowed, "this path takes only "+methods)
}
