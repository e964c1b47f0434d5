package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/internal/logging"
	"github.com/agentdex-project/agentdex/internal/metrics"
)

const (
	// handlerDeadline leaves room for the longest wait on the feed.
	handlerDeadline = 90 * time.Second
	// maxBodyBytes leaves room for a card and a key set of 1 MiB each, escaped as strings.
	maxBodyBytes = 4 << 20
)

var (
	noSniff        = []string{"nosniff"}
	plainRequestID = regexp.MustCompile(`^[\w.-]{1,64}$`)
)

// headAsGet routes a copy, so that net/http still sees a HEAD and drops the body.
func headAsGet(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().Method != http.MethodHead {
			return next(c)
		}
		get := *c.Request()
		get.Method = http.MethodGet
		c.Echo().ServeHTTP(c.Response().Writer, &get)
		return nil
	}
}

// observe gives a request its id and its deadline, and logs and times its answer.
func (s *server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		started := time.Now()
		request := c.Request()
		response := c.Response()
		id := requestID(request)
		header := response.Header()
		header["X-Request-Id"] = []string{id}
		header["X-Content-Type-Options"] = noSniff
		ctx := logging.WithRequestID(request.Context(), id)
		// An anonymous search waits for nothing, and a timer would be a fair share of its cost.
		if c.Path() != "/v1/search" || request.Header["Authorization"] != nil {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, handlerDeadline)
			defer cancel()
		}
		c.SetRequest(request.WithContext(ctx))

		if err := next(c); err != nil {
			c.Error(err)
		}

		method := knownMethod(request.Method)
		route := cmp.Or(c.Path(), "unknown")
		took := time.Since(started)
		s.Metrics.OnRequest(metrics.Request{Method: method, Route: route, Status: response.Status, Took: took, Anonymous: gate.IsAnonymous(request)})
		level := slog.LevelInfo
		if isRead(method, route) && response.Status < http.StatusBadRequest {
			level = slog.LevelDebug
		}
		slog.LogAttrs(ctx, level, "request", slog.String("method", method), slog.String("route", route),
			slog.Int("status", response.Status), slog.Duration("duration", took))
		return nil
	}
}

// isRead counts every call of the standard protocols, which read by POST.
func isRead(method, route string) bool {
	root, _, _ := strings.Cut(strings.TrimPrefix(route, "/"), "/")
	return method == http.MethodGet || method == http.MethodOptions || root == "ard" || root == "mcp" || root == "a2a"
}

// requestID keeps a proxy's id, so that its log and this one can be joined.
func requestID(request *http.Request) string {
	if id := request.Header.Get("X-Request-Id"); id != "" && plainRequestID.MatchString(id) {
		return id
	}
	return strconv.FormatUint(rand.Uint64(), 36)
}

// knownMethod keeps clients from adding series to the metrics.
func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions:
		return method
	}
	return "other"
}

// contain bounds a request's body, and turns a panic into that request's error.
func contain(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			cause := recover()
			if abort, ok := cause.(error); ok && errors.Is(abort, http.ErrAbortHandler) {
				panic(cause)
			}
			if cause != nil {
				slog.ErrorContext(c.Request().Context(), "a handler panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
				err = errPanicked
			}
		}()
		switch request := c.Request(); {
		case request.ContentLength > maxBodyBytes:
			return &http.MaxBytesError{Limit: maxBodyBytes}
		case request.ContentLength < 0:
			request.Body = http.MaxBytesReader(c.Response().Writer, request.Body, maxBodyBytes)
		}
		return next(c)
	}
}

var errPanicked = errors.New("the handler panicked")
