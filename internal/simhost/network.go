// Package simhost simulates agent hosts on loopback, for tests, the demo and the benchmarks.
package simhost

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentdex-project/agentdex/crawler/egress"
)

// Network is a certificate authority, one TLS server that answers for any host name,
// and a CONNECT proxy that leads to that server alone.
type Network struct {
	*authority
	server   *http.Server
	direct   net.Listener
	proxy    *proxy
	resolver resolver
	offline  atomic.Bool

	mu       sync.RWMutex
	hosts    map[string]*Host
	fallback http.Handler
}

// Start starts a network with no hosts.
func Start() (*Network, error) {
	authority, err := newAuthority()
	if err != nil {
		return nil, fmt.Errorf("make the simulated certificate authority: %w", err)
	}
	n := &Network{authority: authority, hosts: map[string]*Host{}}
	if n.direct, err = listenOnLoopback(); err != nil {
		return nil, err
	}
	if n.proxy, err = startProxy(func(name string) bool { return n.handler(name) != nil }); err != nil {
		n.direct.Close()
		return nil, err
	}
	n.server = &http.Server{
		Handler:           http.HandlerFunc(n.serve),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	// A client certificate is asked for and not checked, so a handler can see which one came.
	config := &tls.Config{GetCertificate: authority.certificate, ClientAuth: tls.RequestClientCert, SessionTicketsDisabled: true}
	for _, listener := range []net.Listener{n.direct, n.proxy} {
		go func() { _ = n.server.Serve(tls.NewListener(listener, config)) }()
	}
	return n, nil
}

func listenOnLoopback() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen on loopback for the simulated hosts: %w", err)
	}
	return listener, nil
}

// Close stops the network and ends its connections.
func (n *Network) Close() {
	n.proxy.Close()
	n.direct.Close()
	n.server.Close()
}

// ProxyURL is the address of the CONNECT proxy.
func (n *Network) ProxyURL() *url.URL { return &url.URL{Scheme: "http", Host: n.proxy.Addr().String()} }

// Addr is the TLS server's own host:port, where the host named 127.0.0.1 answers.
func (n *Network) Addr() string { return n.direct.Addr().String() }

// EgressOptions make a client that reaches this network and makes no DNS query.
func (n *Network) EgressOptions() egress.Options {
	return egress.Options{Proxy: n.ProxyURL(), RootCAs: n.Roots(), Resolver: &n.resolver}
}

// SetTXT replaces a name's TXT records; no values removes them.
func (n *Network) SetTXT(name string, values ...string) {
	n.resolver.records.Store(hostKey(name), values)
}

// Host returns the host of that name, and creates it on first use. A port is ignored.
func (n *Network) Host(name string) *Host {
	name = hostKey(name)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.hosts[name] == nil {
		n.hosts[name] = &Host{handlers: map[string]http.Handler{}, header: http.Header{}}
	}
	return n.hosts[name]
}

// RemoveHost makes a name unknown again.
func (n *Network) RemoveHost(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.hosts, hostKey(name))
}

// SetOffline makes every host unreachable, on open connections too.
func (n *Network) SetOffline(offline bool) { n.offline.Store(offline) }

// SetFallback serves the names that have no Host; nil makes them unknown.
func (n *Network) SetFallback(handler http.Handler) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.fallback = handler
}

// handler returns nil for a host that cannot be reached.
func (n *Network) handler(name string) http.Handler {
	if n.offline.Load() {
		return nil
	}
	n.mu.RLock()
	defer n.mu.RUnlock()
	if host := n.hosts[hostKey(name)]; host != nil {
		return host
	}
	return n.fallback
}

func (n *Network) serve(w http.ResponseWriter, r *http.Request) {
	handler := n.handler(r.Host)
	if handler == nil {
		panic(http.ErrAbortHandler)
	}
	handler.ServeHTTP(w, r)
}

func hostKey(name string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: name}).Hostname()), ".")
}

// resolver knows TXT records alone: the proxy finds the hosts.
type resolver struct {
	records sync.Map
}

func (*resolver) LookupNetIP(_ context.Context, _, name string) ([]netip.Addr, error) {
	return nil, notFound(name)
}

func (r *resolver) LookupTXT(_ context.Context, name string) ([]string, error) {
	stored, _ := r.records.Load(hostKey(name))
	if values, _ := stored.([]string); len(values) > 0 {
		return slices.Clone(values), nil
	}
	return nil, notFound(name)
}

func notFound(name string) error {
	return &net.DNSError{Err: "no such host", Name: name, IsNotFound: true}
}
