package egress_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

var loopback = []net.IP{net.IPv4(127, 0, 0, 1)}

func serveTLS(t *testing.T, issuer *simhost.Network, template x509.Certificate, handler http.Handler) *url.URL {
	t.Helper()
	certificate, err := issuer.Issue(template)
	must(t, err)
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS()
	t.Cleanup(server.Close)
	return &url.URL{Scheme: "https", Host: server.Listener.Addr().String()}
}

func TestEachBadCertificateIsNamed(t *testing.T) {
	network := startNetwork(t)
	client := newClient(t, directOptions(t, network))
	serve := func(issuer *simhost.Network, template x509.Certificate) string {
		return serveTLS(t, issuer, template, nil).Host
	}
	plain := httptest.NewServer(nil)
	defer plain.Close()
	for code, address := range map[string]string{
		"certificate-expired":       serve(network, x509.Certificate{IPAddresses: loopback, NotAfter: time.Now().Add(-time.Hour)}),
		"certificate-not-yet-valid": serve(network, x509.Certificate{IPAddresses: loopback, NotBefore: time.Now().Add(time.Hour)}),
		"certificate-wrong-host":    serve(network, x509.Certificate{DNSNames: []string{"other.test"}}),
		"certificate-untrusted":     serve(startNetwork(t), x509.Certificate{IPAddresses: loopback}),
		"certificate-invalid":       serve(network, x509.Certificate{IPAddresses: loopback, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}),
		"not-tls":                   plain.Listener.Addr().String(),
	} {
		_, err := client.Do(t.Context(), egress.Request{URL: "https://" + address, Private: true})
		if !wantError(t, err, code, address).Connect {
			t.Errorf("%s: Connect is not set", code)
		}
	}
	if response := do(t, client, egress.Request{URL: plain.URL, Private: true}); response.Status != 404 {
		t.Errorf("plain HTTP inside the allowlist: got %d", response.Status)
	}
}

func TestExtraRootsAreLoadedFromAFile(t *testing.T) {
	network := startNetwork(t)
	network.Host("a.test")
	path := filepath.Join(t.TempDir(), "ca.pem")
	for _, step := range []string{"missing", "junk"} {
		if _, err := egress.LoadRoots(path); err == nil {
			t.Errorf("a %s file was accepted", step)
		}
		must(t, os.WriteFile(path, []byte("junk"), 0o600))
	}
	must(t, os.WriteFile(path, network.CAPEM(), 0o600))
	roots, err := egress.LoadRoots(path)
	must(t, err)
	options := network.EgressOptions()
	options.RootCAs = roots
	do(t, newClient(t, options), egress.Request{URL: "https://a.test/"})
}

func TestProxyIsAskedByNameWithItsPassword(t *testing.T) {
	network := startNetwork(t)
	for status, code := range map[int]string{407: "proxy-authentication", 403: "proxy-refused", 502: "proxy-cannot-reach"} {
		asked := make(chan string, 1)
		options := network.EgressOptions()
		options.Proxy = serveTLS(t, network, x509.Certificate{IPAddresses: loopback},
			http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				asked <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
				w.WriteHeader(status)
			}))
		options.Proxy.User = url.UserPassword("me", "hunter2")
		_, err := newClient(t, options).Do(t.Context(), egress.Request{URL: "https://Bücher.test/"})
		wantAbsent(t, wantError(t, err, code).Message, "hunter2", options.Proxy.Host)
		if got := <-asked; got != "CONNECT xn--bcher-kva.test:443 Basic bWU6aHVudGVyMg==" {
			t.Errorf("the proxy saw %q", got)
		}
	}
}

func TestOnlyChosenHostsGoThroughTheProxy(t *testing.T) {
	network := startNetwork(t)
	network.SetFallback(http.NotFoundHandler())
	options := network.EgressOptions()
	options.ProxyFor = func(host string) bool { return host == "a.test" }
	client := newClient(t, options)
	do(t, client, egress.Request{URL: "https://a.test/"})
	_, err := client.Do(t.Context(), egress.Request{URL: "https://b.test/"})
	wantError(t, err, "no-such-domain")
}

func TestStalledHandshakeEndsWithItsRequest(t *testing.T) {
	near, far := net.Pipe()
	client := newClient(t, egress.Options{
		Timeout:  50 * time.Millisecond,
		Resolver: &fakeNet{},
		Dial:     func(context.Context, string, string) (net.Conn, error) { return near, nil },
	})
	_, err := client.Do(t.Context(), egress.Request{URL: "https://public.test/"})
	wantError(t, err, "timeout")
	_, err = io.Copy(io.Discard, far)
	must(t, err)
}

func TestDeadHostsLeaveNoGrowingState(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	client, _ := fakeClient(t, false)
	before := heap()
	for i := range 50_000 {
		_, err := client.Do(t.Context(), egress.Request{URL: fmt.Sprintf("https://h%d.dead.test/", i)})
		wantError(t, err, "no-such-domain")
	}
	if grown := heap() - before; grown > 4<<20 {
		t.Errorf("the heap grew by %d KiB", grown>>10)
	}
}

type watchedConn struct {
	net.Conn
	closed func()
}

func (c watchedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

func TestIdleConnectionsAreBounded(t *testing.T) {
	const hosts, idleLimit = 200, 128
	network := startNetwork(t)
	network.SetFallback(http.NotFoundHandler())
	closed := make(chan struct{}, hosts)
	options := network.EgressOptions()
	options.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, kind, address)
		return watchedConn{conn, sync.OnceFunc(func() { closed <- struct{}{} })}, err
	}
	client := newClient(t, options)
	for i := range hosts {
		do(t, client, egress.Request{URL: fmt.Sprintf("https://h%d.many.test/", i)})
	}
	for i := range hosts {
		if i == hosts-idleLimit {
			client.Close()
		}
		select {
		case <-closed:
		case <-time.After(20 * time.Second):
			t.Fatalf("only %d of %d connections were closed", i, hosts)
		}
	}
}
