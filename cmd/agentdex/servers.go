package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/agentdex-project/agentdex/api"
	"github.com/agentdex-project/agentdex/api/a2a"
	"github.com/agentdex-project/agentdex/api/ard"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/api/mcp"
	"github.com/agentdex-project/agentdex/web"
)

// listeners holds the process's ports. grpc may be nil.
type listeners struct{ http, grpc net.Listener }

func (s *serveCommand) listen() (l listeners, err error) {
	if l.http, err = net.Listen("tcp", s.Listen); err != nil {
		return l, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if s.GRPCListen != "" && s.has("api") {
		if l.grpc, err = net.Listen("tcp", s.GRPCListen); err != nil {
			l.close()
			return l, fmt.Errorf("%w; choose another address with --grpc-listen", err)
		}
	}
	return l, nil
}

func (l listeners) close() {
	l.http.Close()
	if l.grpc != nil {
		l.grpc.Close()
	}
}

// Limits on clients. An answer may take as long as the feed's longest wait.
const (
	headerTimeout  = 10 * time.Second
	requestTimeout = 30 * time.Second
	answerTimeout  = 100 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 256 << 10
	drainTimeout   = 30 * time.Second
)

// servers answer on the listeners. grpc may be nil.
type servers struct {
	http *http.Server
	grpc *grpc.Server
}

// servers mounts every interface of the process's roles.
func (p *process) servers(ctx context.Context) (servers, error) {
	proxies, err := p.trustedProxies()
	if err != nil {
		return servers{}, err
	}
	entry := gate.New(p.registry.Auth, gate.Options{RateLimit: p.RateLimit, TrustedProxies: proxies})
	router := api.New(api.Options{Registry: p.registry, Gate: entry, Metrics: p.metrics, Draining: ctx, OperationsOnly: !p.has("api")})
	s := servers{http: &http.Server{
		Handler: router, ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: answerTimeout,
		IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}}
	if !p.has("api") {
		return s, nil
	}
	agent, err := a2a.Mount(ctx, router, a2a.Options{Registry: p.registry, Gate: entry, PublicURL: p.origin, Version: version, GRPCAddress: p.grpcAddress()})
	if err != nil {
		return servers{}, err
	}
	if p.listeners.grpc != nil {
		s.grpc = agent.GRPCServer()
	}
	mcp.Mount(router, mcp.Options{Registry: p.registry, Gate: entry, PublicURL: p.origin, Version: version})
	return s, errors.Join(
		ard.Mount(router, ard.Options{Registry: p.registry, Gate: entry, PublicURL: p.origin, Referrals: p.ARDReferral}),
		web.Mount(router, web.Options{Registry: p.registry, Gate: entry, PublicURL: p.origin, OIDC: p.issuer}),
	)
}

// grpcAddress is the gRPC port on the public host.
func (p *process) grpcAddress() string {
	if p.listeners.grpc == nil {
		return ""
	}
	_, port, _ := net.SplitHostPort(p.listeners.grpc.Addr().String()) // a TCP address has one
	return net.JoinHostPort(p.origin.Hostname(), port)
}

// serve answers until ctx ends, then lets the requests under way finish.
func (s servers) serve(ctx context.Context, l listeners) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.http.Serve(l.http) })
	if s.grpc != nil {
		group.Go(func() error { return s.grpc.Serve(l.grpc) })
	}
	<-ctx.Done()
	slog.Info("draining")
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if s.grpc != nil {
		context.AfterFunc(draining, s.grpc.Stop)
		group.Go(func() error { s.grpc.GracefulStop(); return nil })
	}
	if err := s.http.Shutdown(draining); err != nil {
		slog.Warn("some requests did not finish in time, and are cut off")
		s.http.Close()
	}
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
