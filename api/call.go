package api

import (
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/cursor"
	"github.com/agentdex-project/agentdex/search"
)

// call is a request that has passed the gate. It stands in for echo's context, so that the
// generated code binds the query as search.ParseQuery read it, and the body strictly.
type call struct {
	echo.Context
	caller auth.Caller
	filter search.Filter
	query  url.Values
}

func (c *call) QueryParams() url.Values { return c.query }

func (c *call) Bind(body any) error { return readBody(c.Request().Body, body) }

type callKey struct{}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func callerOf(ctx context.Context) auth.Caller { return callOf(ctx).caller }

// enter identifies the caller, charges the rate limit and reads the query.
func (s *server) enter(op *operation) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			request := c.Request()
			header := c.Response().Header()
			// Only a read that succeeds may be kept. Answers to writes can hold secrets.
			httpmsg.NoStore(header)
			if op.publicRead {
				allowAnyOrigin(request, header)
			}
			caller, err := s.Gate.Enter(request, op.cost)
			if err != nil {
				return err
			}
			entered := &call{Context: c, caller: caller}
			if entered.filter, entered.query, err = op.readQuery(request.URL.RawQuery); err != nil {
				return err
			}
			c.SetRequest(request.WithContext(context.WithValue(request.Context(), callKey{}, entered)))
			return next(entered)
		}
	}
}

// given returns an optional parameter's value, which is zero where it was left out.
func given[T any](parameter *T) (value T) {
	if parameter != nil {
		value = *parameter
	}
	return value
}

func pageOf(limit *int, from *string) cursor.Page {
	return cursor.Page{Limit: given(limit), Cursor: given(from)}
}

var (
	anyOrigin      = []string{"*"}
	exposedHeaders = []string{"ETag, Retry-After, X-Request-Id"}
)

// allowAnyOrigin is safe because the API reads no cookie: a page can send only a token that it holds.
func allowAnyOrigin(request *http.Request, header http.Header) {
	header["Access-Control-Allow-Origin"] = anyOrigin
	// Only browsers need this. It takes no Vary, as a cache revalidates each use and takes the headers of the 304.
	if request.Header["Origin"] != nil {
		header["Access-Control-Expose-Headers"] = exposedHeaders
	}
}

func preflight(c echo.Context) error {
	header := c.Response().Header()
	allowAnyOrigin(c.Request(), header)
	header.Set("Access-Control-Allow-Methods", "GET, HEAD")
	header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-None-Match, X-Request-Id")
	header.Set("Access-Control-Max-Age", "86400")
	return c.NoContent(http.StatusNoContent)
}
