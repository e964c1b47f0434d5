// Package api serves the REST API that openapi.yaml describes, on a router that the other protocols share.
package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/internal/metrics"
	"github.com/agentdex-project/agentdex/registry"
)

// Options configure the API. Only Registry is required.
type Options struct {
	Registry *registry.Registry
	// Gate has no rate limit by default.
	Gate    *gate.Gate
	Metrics *metrics.Metrics
	// Draining ends at shutdown. Long polls then return at once, and /readyz fails.
	Draining context.Context
	// OperationsOnly serves just /healthz, /readyz and /metrics, and is ready without a search index.
	OperationsOnly bool
}

// server implements rest.StrictServerInterface. It translates, and leaves every decision to the registry.
type server struct{ Options }

// New returns the router. Routes that are added to it get request ids, logs, metrics and the limits on
// time and size, but must pass the gate themselves. RouteNotFound("/*") is left free for them.
func New(options Options) *echo.Echo {
	s := &server{options}
	s.Gate = cmp.Or(s.Gate, gate.New(s.Registry.Auth, gate.Options{}))
	s.Metrics = cmp.Or(s.Metrics, metrics.New())
	s.Draining = cmp.Or(s.Draining, context.Background())

	e := echo.New()
	e.HTTPErrorHandler = sendProblem
	// The generated code calls the context's Bind, which call replaces, only under a binder of another type.
	e.Binder = &struct{ echo.DefaultBinder }{}
	e.Pre(headAsGet)
	e.Use(s.observe, contain)
	s.routeMonitoring(e)
	if !s.OperationsOnly {
		s.routeREST(e)
	}
	return e
}

func (s *server) routeREST(e *echo.Echo) {
	middlewares := map[string][]echo.MiddlewareFunc{}
	for id, op := range operations() {
		if op.monitoring {
			continue
		}
		middlewares[id] = []echo.MiddlewareFunc{s.enter(op)}
		if op.method == http.MethodGet {
			middlewares[id] = append(middlewares[id], s.validated)
		}
		if op.publicRead {
			e.OPTIONS(op.route, preflight)
		}
	}
	rest.RegisterHandlersWithOptions(e, rest.NewStrictHandler(s, nil), rest.RegisterHandlersOptions{OperationMiddlewares: middlewares})
	e.GET("/openapi.yaml", serveOpenAPI, middlewares["getOpenAPI"]...)
	e.RouteNotFound("/v1", unrouted)
	e.RouteNotFound("/v1/*", unrouted)
}
