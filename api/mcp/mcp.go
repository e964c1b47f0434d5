// Package mcp serves the registry as read-only tools of the Model Context Protocol, over streamable HTTP and without sessions.
package mcp

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentdex-project/agentdex/api/finder"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/registry"
)

// Options configure the adapter.
type Options struct {
	Registry  *registry.Registry
	Gate      *gate.Gate
	PublicURL *url.URL
	Version   string
}

// Mount adds /mcp.
func Mount(e *echo.Echo, o Options) {
	server := newServer(finder.Finder{Registry: o.Registry, PublicURL: o.PublicURL}, o.Version)
	transport := func(anyHost bool) http.Handler {
		return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
			Stateless: true, JSONResponse: true, MaxRequestBodyBytes: httpmsg.MaxQueryBytes, DisableLocalhostProtection: anyHost,
		})
	}
	// The SDK's defence against DNS rebinding would refuse the public name when a proxy connects over loopback.
	public, guarded := transport(true), transport(false)
	e.Any("/mcp", func(c echo.Context) error {
		r, err := o.enter(c.Request())
		if err != nil {
			return gate.RefuseJSONRPC(c, nil, gate.Explain(c.Request().Context(), err))
		}
		// The SDK sets a Cache-Control of its own.
		c.Response().Before(func() { c.Response().Header().Set("Cache-Control", "no-store, no-transform") })
		if strings.EqualFold((&url.URL{Host: r.Host}).Hostname(), o.PublicURL.Hostname()) {
			public.ServeHTTP(c.Response(), r)
		} else {
			guarded.ServeHTTP(c.Response(), r)
		}
		return nil
	}, middleware.CORSWithConfig(middleware.CORSConfig{
		AllowMethods: []string{http.MethodPost}, ExposeHeaders: []string{"Retry-After", "WWW-Authenticate"},
	}))
}

// batch is one HTTP request, which may hold several calls.
type batch struct {
	caller auth.Caller
	calls  atomic.Int32
	charge func() error
}

type batchKey struct{}

func (o Options) enter(r *http.Request) (*http.Request, error) {
	caller, err := o.Gate.Enter(r, gate.Read)
	if err != nil {
		return nil, err
	}
	b := &batch{caller: caller, charge: func() error { return o.Gate.Charge(r.RemoteAddr, r.Header, caller, gate.Read) }}
	return r.WithContext(context.WithValue(r.Context(), batchKey{}, b)), o.Registry.Authorize(caller)
}

// callerOf returns who calls a tool. The request paid for its first call, and each further one is charged here.
func callerOf(ctx context.Context) (auth.Caller, error) {
	b := ctx.Value(batchKey{}).(*batch)
	if b.calls.Add(1) > 1 {
		return b.caller, b.charge()
	}
	return b.caller, nil
}
