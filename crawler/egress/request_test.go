package egress_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

func gzipped(size int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		compressor := gzip.NewWriter(w)
		_, _ = compressor.Write(make([]byte, size))
		compressor.Close()
	}
}

func endless(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		for chunk := make([]byte, 32<<10); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}
}

func TestBadAnswersGetTheirOwnError(t *testing.T) {
	for _, test := range []struct {
		code    string
		connect bool
		handler http.HandlerFunc
	}{
		{"redirect-loop", false, redirect(302, "/start")},
		{"bad-redirect", false, redirect(302, "")},
		{"body-too-large", false, endless(200)},
		{"body-too-large", false, raw("HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n")},
		{"decompressed-too-large", false, gzipped(8 << 20)},
		{"bad-encoding", false, raw("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nthis is not gzip at all")},
		{"headers-too-large", false, raw("HTTP/1.1 200 OK\r\nX: " + strings.Repeat("x", 100<<10) + "\r\n\r\n")},
		{"bad-response", false, raw("\x1b[2Jhello there\r\n\r\n")},
		{"body-cut-short", false, raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")},
		{"connection-lost", true, raw("")},
		{"timeout", true, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{"body-stalled", false, func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}},
	} {
		t.Run(test.code, func(t *testing.T) {
			t.Parallel()
			network := startNetwork(t)
			options := network.EgressOptions()
			if test.code == "timeout" || test.code == "body-stalled" {
				options.Timeout = 2 * time.Second
			}
			network.Host("a.test").Handle("/start", redirect(301, "/card"))
			network.Host("a.test").Handle("/card", test.handler)
			_, err := newClient(t, options).Do(t.Context(), egress.Request{URL: "https://a.test/start"})
			failure := wantError(t, err, test.code, "https://a.test/card", "a 301 from https://a.test/start")
			if failure.Connect != test.connect || failure.Finding().Level != card.LevelError {
				t.Errorf("got %#v", failure)
			}
		})
	}
}

func TestBodyAtTheLimitIsReadWhole(t *testing.T) {
	network, client := start(t)
	network.Host("a.test").Handle("/gzip", gzipped(card.MaxBytes))
	network.Host("a.test").SetFile("/plain", make([]byte, card.MaxBytes))
	for _, path := range []string{"/gzip", "/plain"} {
		if response := do(t, client, egress.Request{URL: "https://a.test" + path}); len(response.Body) != card.MaxBytes {
			t.Errorf("%s: got %d bytes", path, len(response.Body))
		}
	}
}

func TestErrorStatusIsAResponseHoweverLongItsBody(t *testing.T) {
	network, client := start(t)
	network.Host("a.test").Handle("/", endless(503))
	if response := do(t, client, egress.Request{URL: "https://a.test/"}); response.Status != 503 || len(response.Body) > 64<<10 {
		t.Errorf("got %d with %d bytes", response.Status, len(response.Body))
	}
}

func TestFiveRedirectsAreFollowedAndNoMore(t *testing.T) {
	network, client := start(t)
	host := network.Host("a.test")
	for i, status := range []int{301, 301, 302, 303, 307, 308} {
		host.Handle(fmt.Sprint("/", i), redirect(status, fmt.Sprint(i+1)))
	}
	host.SetFile("/6", []byte("end"))
	response := do(t, client, egress.Request{URL: "https://a.test/1"})
	if string(response.Body) != "end" || response.URL.Path != "/6" || len(response.Hops) != 5 || response.Hops[0] != (egress.Hop{URL: "https://a.test/1", Status: 301}) {
		t.Errorf("got %+v", response)
	}
	_, err := client.Do(t.Context(), egress.Request{URL: "https://a.test/0"})
	wantError(t, err, "too-many-redirects")
	if response := do(t, client, egress.Request{URL: "https://a.test/0", NoRedirects: true}); response.Status != 301 {
		t.Errorf("got %d", response.Status)
	}
}

func TestRedirectKeepsAPostOnlyFor307And308(t *testing.T) {
	network, client := start(t)
	network.Host("a.test").Handle("/echo", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, string(body))
	}))
	for status, want := range map[int]string{302: "GET", 303: "GET", 307: "POST!", 308: "POST!"} {
		network.Host("a.test").Handle("/", redirect(status, "/echo"))
		if response := do(t, client, egress.Request{Method: "POST", URL: "https://a.test/", Body: []byte("!")}); string(response.Body) != want {
			t.Errorf("%d: got %s", status, response.Body)
		}
	}
}

func TestGuardChecksEveryHop(t *testing.T) {
	network, client := start(t)
	inside := network.Host("127.0.0.1")
	for location, code := range map[string]string{
		"https://" + network.Addr() + "/": "private-address",
		"http://a.test/":                  "plain-http",
		"https://user:hunter2@a.test/":    "bad-url",
		"gopher://a.test/":                "bad-url",
		"https://missing.test/":           "proxy-cannot-reach",
	} {
		network.Host("a.test").Handle("/", redirect(302, location))
		_, err := client.Do(t.Context(), egress.Request{URL: "https://a.test/?token=hunter2"})
		wantAbsent(t, wantError(t, err, code, "a 302 from https://a.test/").Message, "hunter2")
	}
	if len(inside.Requests()) > 0 {
		t.Error("the private host was reached")
	}
}

func TestRemoteTextInErrorsIsBoundedAndPrintable(t *testing.T) {
	network, client := start(t)
	network.Host("a.test").Handle("/", redirect(302, "https://missing.test/\u202e\u009b"+strings.Repeat("x", 30000)))
	_, err := client.Do(t.Context(), egress.Request{URL: "https://a.test/"})
	for _, text := range []string{wantError(t, err, "proxy-cannot-reach").Message, egress.Printable("\x00\x1b[2J\xff\u202e\r\n" + strings.Repeat("é", 900))} {
		if len(text) > 600 || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Errorf("got %q", text)
		}
	}
}

func TestPublicCallerDoesNotInheritAPrivateConnection(t *testing.T) {
	network := startNetwork(t)
	network.Host("127.0.0.1").SetFile("/", []byte("inside"))
	client := newClient(t, directOptions(t, network))
	if response := do(t, client, egress.Request{URL: "https://" + network.Addr(), Private: true}); !bytes.Equal(response.Body, []byte("inside")) {
		t.Fatalf("got %+v", response)
	}
	_, err := client.Do(t.Context(), egress.Request{URL: "https://" + network.Addr()})
	wantError(t, err, "private-address")
}

func TestThirdRequestToAHostWaitsWhileOtherHostsGoOn(t *testing.T) {
	network, client := start(t)
	arrived, proceed, results := make(chan struct{}, 3), make(chan struct{}), make(chan error, 3)
	slow := network.Host("slow.test")
	slow.Handle("/", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		arrived <- struct{}{}
		<-proceed
	}))
	for range 3 {
		go func() {
			_, err := client.Do(t.Context(), egress.Request{URL: "https://slow.test/"})
			results <- err
		}()
	}
	<-arrived
	<-arrived
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := client.Do(ctx, egress.Request{URL: "https://SLOW.test.:443/"})
	wantError(t, err, "host-busy")
	network.Host("other.test")
	do(t, client, egress.Request{URL: "https://other.test/"})
	if got := len(slow.Requests()); got != 2 {
		t.Errorf("%d requests at once", got)
	}
	close(proceed)
	if errs := []error{<-results, <-results, <-results}; !slices.Equal(errs, make([]error, 3)) {
		t.Errorf("got %v", errs)
	}
	if got := client.HostsInUse(); got != 0 {
		t.Errorf("state is left for %d hosts", got)
	}
}

func TestAnswerSaysWhetherItCameFromTheAllowlist(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	byNetwork := newClient(t, egress.Options{AllowPrivate: allowlist(t, "127.0.0.0/8"), Resolver: loopbackResolver{}})
	if !do(t, byNetwork, egress.Request{URL: "http://agents.test:" + port, Private: true}).Internal {
		t.Error("a name at an allowed address is not internal")
	}

	network := startNetwork(t)
	options := network.EgressOptions()
	options.AllowPrivate = allowlist(t, "127.0.0.0/8", "inside.test")
	proxied := newClient(t, options)
	for host, want := range map[string]bool{"inside.test": true, "public.test": false} {
		network.Host(host).SetFile("/a", nil)
		if got := do(t, proxied, egress.Request{URL: "https://" + host + "/a", Private: true}).Internal; got != want {
			t.Errorf("%s: got %t", host, got)
		}
	}
}

type loopbackResolver struct{ egress.Resolver }

func (loopbackResolver) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}
