package oidc_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/auth/oidc/oidctest"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// clocked is an issuer and its verifier, under a simulated clock.
type clocked struct {
	*oidctest.Issuer
	t        *testing.T
	verifier *oidc.Issuer
	hangs    atomic.Bool
}

func (c *clocked) RoundTrip(r *http.Request) (*http.Response, error) {
	if c.hangs.Load() {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	recorded := httptest.NewRecorder()
	c.ServeHTTP(recorded, r)
	return recorded.Result(), nil
}

func withClock(t *testing.T, test func(c *clocked)) {
	server := oidctest.New(t)
	synctest.Test(t, func(t *testing.T) {
		c, config := &clocked{Issuer: server, t: t}, server.Config(roles)
		config.Client = &http.Client{Transport: c}
		c.verifier = issuerOf(t, config)
		test(c)
	})
}

func (c *clocked) newToken() string { return c.Token(oidctest.Claims{Subject: "7"}) }

const accepted = fault.Kind(-1)

// expect shows a token a moment later.
func (c *clocked) expect(want fault.Kind, what, token string) {
	c.t.Helper()
	time.Sleep(time.Millisecond)
	_, err := c.verifier.Identify(c.t.Context(), token)
	if isRight := isKind(err, want) || err == nil && want == accepted; !isRight {
		c.t.Errorf("%s gives %v, want the kind %d", what, err, want)
	}
}

func TestWithdrawnKeyLastsAsCacheControlSaysWithinBounds(t *testing.T) {
	for cacheControl, lifetime := range map[string]time.Duration{
		"": time.Minute, "no-store": 5 * time.Second, "max-age=1": 5 * time.Second, "public, max-age=300": 5 * time.Minute, "max-age=86400": 15 * time.Minute,
	} {
		withClock(t, func(c *clocked) {
			c.SetCacheControl(cacheControl)
			token := c.newToken()
			c.expect(accepted, "a token", token)
			c.ReplaceKey()
			time.Sleep(lifetime - time.Second)
			c.expect(accepted, cacheControl+": a cached key", token)
			time.Sleep(time.Second)
			c.expect(fault.Unauthenticated, cacheControl+": a withdrawn key", token)
		})
	}
}

func TestNewKeyIsFoundAtOnceAndForgedTokensCauseFewFetches(t *testing.T) {
	forger := oidctest.New(t)
	withClock(t, func(c *clocked) {
		c.expect(accepted, "a token", c.newToken())
		c.ReplaceKey()
		c.expect(accepted, "a new key", c.newToken())

		before := c.Requests()
		for range 12 {
			time.Sleep(time.Second)
			var together sync.WaitGroup
			for range 20 {
				together.Go(func() {
					c.expect(fault.Unauthenticated, "a forged token", forger.Token(oidctest.Claims{Subject: "7"}))
				})
			}
			together.Wait()
		}
		if got := c.Requests() - before; got != 2 {
			c.t.Errorf("240 forged tokens in 12 seconds caused %d requests, want 2", got)
		}
	})
}

func TestIssuerThatIsDownIsUnavailableOnceItsKeysAreNeeded(t *testing.T) {
	for name, setDown := range map[string]func(*clocked){
		"503":        func(c *clocked) { c.SetOutage(http.StatusServiceUnavailable) },
		"no key set": func(c *clocked) { c.SetOutage(http.StatusOK) },
		"silence":    func(c *clocked) { c.hangs.Store(true) },
	} {
		withClock(t, func(c *clocked) {
			known := c.newToken()
			c.expect(accepted, "a token", known)
			c.ReplaceKey()
			setDown(c)

			var waiting sync.WaitGroup
			waiting.Go(func() { c.expect(fault.Unavailable, name+": an unknown key", c.newToken()) })
			time.Sleep(time.Second)
			started := time.Now()
			if c.expect(accepted, name+": a cached key", known); time.Since(started) > time.Millisecond {
				c.t.Errorf("%s: a cached key waited for the issuer", name)
			}
			waiting.Wait()

			time.Sleep(time.Minute)
			before := c.Requests()
			for range 20 {
				c.expect(fault.Unavailable, name+": an expired key", known)
			}
			c.expect(fault.Unauthenticated, name+": what is no JWT", "a.b.c")
			if got := c.Requests() - before; got > 1 {
				c.t.Errorf("%s: the issuer got %d requests", name, got)
			}

			c.SetOutage(0)
			c.hangs.Store(false)
			time.Sleep(5 * time.Second)
			c.expect(accepted, name+": a token after the outage", c.newToken())
		})
	}
}

func TestSignInIsUnavailableWhileTheIssuerIsDown(t *testing.T) {
	for name, setDown := range map[string]func(*oidctest.Issuer){
		"502":       func(server *oidctest.Issuer) { server.SetOutage(http.StatusBadGateway) },
		"429":       func(server *oidctest.Issuer) { server.SetOutage(http.StatusTooManyRequests) },
		"no answer": (*oidctest.Issuer).Close,
	} {
		server := oidctest.New(t)
		server.SignInAs(oidctest.Claims{Subject: "7"})
		issuer, login := issuerOf(t, server.Config(roles)), oidc.NewLogin()
		address, err := issuer.SignInURL(t.Context(), login, callback)
		if err != nil {
			t.Fatal(err)
		}
		back := server.Visit(address).Query()
		setDown(server)
		if _, err := issuer.FinishSignIn(t.Context(), login, callback, back.Get("state"), back.Get("code")); !isKind(err, fault.Unavailable) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
