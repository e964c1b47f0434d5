package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/metrics"
)

// scrapePatience is how long a scrape waits to learn whose token it has.
const scrapePatience = 2 * time.Second

func (s *server) routeMonitoring(e *echo.Echo) {
	route := func(id string, handler echo.HandlerFunc) {
		op := operations()[id]
		e.GET(op.route, func(c echo.Context) error {
			if _, _, err := op.readQuery(c.Request().URL.RawQuery); err != nil {
				return err
			}
			httpmsg.NoStore(c.Response().Header())
			return handler(c)
		})
	}
	route("getHealth", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	route("getReadiness", s.serveReadiness)
	route("getMetrics", s.serveMetrics)
}

func (s *server) serveReadiness(c echo.Context) error {
	if s.Draining.Err() != nil {
		return fault.Errorf(fault.Unavailable, "this process is shutting down")
	}
	if !s.OperationsOnly {
		if err := s.Registry.Ready(); err != nil {
			return err
		}
	}
	return c.String(http.StatusOK, "ready\n")
}

func (s *server) serveMetrics(c echo.Context) error {
	view, err := s.metricsView(c.Request())
	if err != nil {
		return err
	}
	s.Metrics.Handler(view).ServeHTTP(c.Response(), c.Request())
	return nil
}

// metricsView shows private agents to curators alone.
func (s *server) metricsView(r *http.Request) (metrics.View, error) {
	isOpen := !s.Registry.IsPrivate()
	bearer, _ := gate.Bearer(r.Header.Get("Authorization")) // another scheme is meant for a proxy in front
	if isOpen && bearer == "" {
		return metrics.Public, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), scrapePatience)
	defer cancel()
	caller, err := s.Gate.Enter(r.WithContext(ctx), gate.Read)
	switch {
	case isOpen && explain.Is(err, fault.Unavailable):
		// The scraper should learn that the database is down. The public counts would look like a reset of its own.
		return metrics.Health, nil
	case err != nil:
		return metrics.Health, err
	case caller.Role >= auth.Curator:
		return metrics.Full, nil
	}
	return metrics.Public, s.Registry.Authorize(caller)
}

func serveOpenAPI(c echo.Context) error {
	return c.Blob(http.StatusOK, "application/yaml", agentdex.OpenAPI)
}
