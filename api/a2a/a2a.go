// Package a2a serves the registry as an A2A agent that finds other agents, in versions 1.0 and 0.3 of each binding.
package a2a

import (
	"context"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/finder"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
)

const (
	basePath   = "/a2a"
	keySetPath = "/.well-known/jwks.json"
)

// Options configure the adapter.
type Options struct {
	Registry  *registry.Registry
	Gate      *gate.Gate
	PublicURL *url.URL
	Version   string
	// GRPCAddress is the host:port that the card announces for gRPC, or "" for none.
	GRPCAddress string
}

// Agent is the registry as an A2A agent.
type Agent struct {
	options Options
	skill   skill
}

// Mount adds /a2a, the agent's card at both well-known paths, and its key set.
func Mount(ctx context.Context, e *echo.Echo, o Options) (*Agent, error) {
	documents, err := ownDocuments(ctx, o)
	if err != nil {
		return nil, err
	}
	a := &Agent{options: o, skill: skill{finder.Finder{Registry: o.Registry, PublicURL: o.PublicURL}}}
	for path, handler := range documents {
		e.Match([]string{http.MethodGet, http.MethodOptions}, path, handler, httpmsg.AnyOrigin)
	}
	jsonRPC := a.jsonRPC()
	e.Any(basePath, jsonRPC, httpmsg.AnyOrigin)
	e.Any(basePath+"/", jsonRPC, httpmsg.AnyOrigin)
	e.Any(basePath+"/*", a.rest(), httpmsg.AnyOrigin)
	return a, nil
}

type callerKey struct{}

// enter lets a request of any binding in, and returns a context that holds its caller.
func (a *Agent) enter(ctx context.Context, peer string, header http.Header) (context.Context, *fault.Error) {
	caller, err := a.options.Gate.EnterFrom(ctx, peer, header, gate.Read)
	if err == nil {
		err = a.options.Registry.Authorize(caller)
	}
	if err != nil {
		return ctx, gate.Explain(ctx, err)
	}
	return context.WithValue(ctx, callerKey{}, caller), nil
}
