package egress

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	maxHeaderBytes = 64 << 10
	// Polls of one host are minutes apart, so idle connections serve only the requests that
	// follow at once: the other well-known path, a key set, the next card on the same host.
	maxIdleConnections = 128
	idleTimeout        = 30 * time.Second
	// http.Transport keeps a wait queue for every host whose connection never became idle.
	// Replacing the transport now and then bounds them.
	requestsPerTransport = 8192
)

// pool holds the connections of one kind of caller, so that a connection which
// the allowlist admitted never serves a caller who may not use it.
type pool struct {
	client    *Client
	private   bool
	transport atomic.Pointer[http.Transport]
	requests  atomic.Uint64
}

func newPool(client *Client, private bool) *pool {
	p := &pool{client: client, private: private}
	p.transport.Store(client.newTransport(connectionKind{private: private}))
	return p
}

func (p *pool) next() *http.Transport {
	if p.requests.Add(1)%requestsPerTransport == 0 {
		p.renew()
	}
	return p.transport.Load()
}

func (p *pool) renew() {
	p.transport.Swap(p.client.newTransport(connectionKind{private: p.private})).CloseIdleConnections()
}

// connectionKind is what sets one connection to an origin apart from another.
type connectionKind struct {
	private, http2 bool
	certificates   []tls.Certificate
}

// pooled is false for a connection that presented a client certificate: no later request may inherit it.
func (k connectionKind) pooled() bool { return k.certificates == nil && !k.http2 }

func (c *Client) transportFor(kind connectionKind) *http.Transport {
	switch {
	case !kind.pooled():
		return c.newTransport(kind)
	case kind.private:
		return c.private.next()
	default:
		return c.public.next()
	}
}

func (c *Client) newTransport(kind connectionKind) *http.Transport {
	var protocols http.Protocols
	protocols.SetHTTP1(!kind.http2)
	protocols.SetHTTP2(kind.http2)
	protocols.SetUnencryptedHTTP2(kind.http2)
	return &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return c.dialCleartext(requestContext(ctx), address, kind.private)
		},
		DialTLSContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return c.dialTLS(requestContext(ctx), address, kind)
		},
		Protocols:              &protocols,
		DisableKeepAlives:      !kind.pooled(),
		MaxIdleConns:           maxIdleConnections,
		MaxIdleConnsPerHost:    requestsPerHost,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		WriteBufferSize:        1 << 10,
	}
}

type requestContextKey struct{}

// bindDial makes a dial end with its request. The transport would let it run on, with no deadline.
func bindDial(ctx context.Context) context.Context {
	return context.WithValue(ctx, requestContextKey{}, ctx)
}

func requestContext(dial context.Context) context.Context {
	return dial.Value(requestContextKey{}).(context.Context)
}
