package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/registry"
)

func (s *server) routeMonitoring(e *echo.Echo) {
	route := func(id string, handler echo.HandlerFunc) {
		op := operations()[id]
		e.GET(op.route, func(c echo.Context) error {
			if _, _, err := op.readQuery(c.Request().URL.RawQuery); err != nil {
				return err
			}
			c.Response().Header()["Cache-Control"] = noStore
			return handler(c)
		})
	}
	route("getHealth", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	route("getReadiness", s.serveReadiness)
	route("getMetrics", s.serveMetrics)
}

func (s *server) serveReadiness(c echo.Context) error {
	if s.draining() {
		return registry.Errorf(registry.Unavailable, "this process is shutting down")
	}
	if err := s.Ready(); err != nil {
		if explained := registry.Explain(err); explained.Kind == registry.Unavailable {
			return explained
		}
		// Any other cause may name the database, and this route is open to all.
		return registry.Errorf(registry.Unavailable, "this process is not ready to serve")
	}
	return c.String(http.StatusOK, "ready\n")
}

func (s *server) draining() bool {
	select {
	case <-s.Draining:
		return true
	default:
		return false
	}
}

// serveMetrics reads no token where it needs none, since that would take Postgres.
func (s *server) serveMetrics(c echo.Context) error {
	if s.Registry.IsPrivate() {
		caller, err := s.Gate.Enter(c.Request(), gate.Read)
		if err != nil {
			return err
		}
		if err := s.Registry.Admit(caller); err != nil {
			return err
		}
	}
	s.Metrics.Handler().ServeHTTP(c.Response(), c.Request())
	return nil
}

func serveOpenAPI(c echo.Context) error {
	return c.Blob(http.StatusOK, "application/yaml", agentdex.OpenAPI)
}
