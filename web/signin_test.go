package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/auth/oidc/oidctest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

func (v *visitor) withoutRedirects() *visitor {
	v.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return v
}

func TestSigningInLeadsBackToThePageThatAskedForIt(t *testing.T) {
	v := start(t).visitor()
	v.get("/curate/audit").hasStatus(http.StatusUnauthorized).
		submit("Sign in", "token", "wrong").hasStatus(http.StatusUnauthorized).shows("unknown, expired or revoked").
		submit("Sign in", "token", registrytest.AdminToken).shows("Nothing is recorded")
}

func TestNextStaysOnTheSite(t *testing.T) {
	c := start(t)
	for next, want := range map[string]string{
		"/tags?prefix=a": "/tags?prefix=a", "https://other.example": "/", "//other.example": "/", `/\other.example`: "/", "/\t/other.example": "/", "other": "/",
	} {
		answer := c.visitor().withoutRedirects().post("/signin", url.Values{"token": {registrytest.AdminToken}, "next": {next}})
		if got := answer.Header.Get("Location"); got != want {
			t.Errorf("next=%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestTheSessionCookieIsGuarded(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		c := start(t, func(o *Options) { o.PublicURL.Scheme = scheme })
		cookie := c.visitor().withoutRedirects().post("/signin", url.Values{"token": {registrytest.AdminToken}}).Cookies()[0]
		secure := scheme == "https"
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Expires.IsZero() || cookie.Value == registrytest.AdminToken ||
			cookie.Secure != secure || strings.HasPrefix(cookie.Name, "__Host-") != secure {
			t.Errorf("over %s the cookie is %s", scheme, cookie)
		}
	}
}

func TestSessionsEnd(t *testing.T) {
	c := start(t)
	token, caller := c.Token(auth.Curator)

	leaver, copied := c.signedIn(token), c.visitor()
	copied.header.Set("Cookie", leaver.client.Jar.Cookies(c.site.PublicURL)[0].String())
	copied.get("/curate").hasStatus(http.StatusOK)
	leaver.get("/").submit("Sign out").shows("Sign in")
	copied.get("/curate").hasStatus(http.StatusUnauthorized)

	revoked := c.signedIn(token)
	if err := c.RevokeToken(t.Context(), c.Admin, strings.TrimPrefix(caller.Subject, "token:")); err != nil {
		t.Fatal(err)
	}
	revoked.get("/").hasStatus(http.StatusOK).lacks("Sign out")
	revoked.get("/curate").hasStatus(http.StatusUnauthorized)
}

func TestEveryFormRefusesOtherSitesAndOtherSessions(t *testing.T) {
	c := start(t)
	id := c.publish("tides.example", "Tides")
	curator, other := c.signedIn(registrytest.AdminToken), c.signedIn(registrytest.AdminToken)
	tokenOf := func(v *visitor) string { return attribute(elements(v.get("/").root, "input")[0], "value") }
	own, others := tokenOf(curator), tokenOf(other)
	form := func(token string) url.Values {
		return url.Values{"csrf": {token}, "action": {"suspend"}, "revision": {"1"}, "reason": {"none"}, "domain": {"tides.example"}}
	}
	for _, route := range c.router.Routes() {
		if route.Method != http.MethodPost || strings.HasPrefix(route.Path, "/v1/") {
			continue
		}
		path := strings.Replace(route.Path, ":id", id, 1)
		curator.post(path, form("")).hasStatus(http.StatusForbidden)
		curator.post(path, form(others)).hasStatus(http.StatusForbidden)
		for name, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "https://other.example"} {
			for _, v := range []*visitor{curator, c.visitor()} {
				v.header.Set(name, value)
				v.post(path, form(own)).hasStatus(http.StatusForbidden)
				v.header.Del(name)
			}
		}
	}
	if status := must(c.Agent(t.Context(), c.Admin, id)).Status; status != wire.Listed {
		t.Fatalf("a refused form made the agent %s", status)
	}
	curator.post(agentURL(id)+"/act", form(own)).hasStatus(http.StatusOK)
	c.visitor().get(agentURL(id)).hasStatus(http.StatusNotFound)
}

func TestSigningInThroughOIDC(t *testing.T) {
	issuer := oidctest.New(t)
	c := start(t, func(o *Options) {
		o.OIDC = must(oidc.New(issuer.Config(map[string]auth.Role{"editors": auth.Curator})))
	})
	c.visitor().get("/curate").follow("Continue with single sign-on").hasStatus(http.StatusUnauthorized).shows("access_denied")

	issuer.SignInAs(oidctest.Claims{Subject: "editor-1", Groups: []string{"editors"}})
	c.visitor().get("/curate").follow("Continue with single sign-on").shows("oidc:editor-1", "Nothing waits")

	callback := issuer.Visit(c.visitor().withoutRedirects().get("/signin/oidc").Header.Get("Location"))
	c.visitor().get(callback.RequestURI()).hasStatus(http.StatusUnauthorized).shows("began in another browser")

	issuer.SignInAs(oidctest.Claims{Subject: "visitor-1"})
	c.visitor().get("/curate").follow("Continue with single sign-on").hasStatus(http.StatusForbidden)
}

func TestPagesAreRateLimited(t *testing.T) {
	c := start(t, func(o *Options) { o.Gate = gate.New(o.Registry.Auth, gate.Options{RateLimit: 0.001}) })
	c.visitor().get("/").hasStatus(http.StatusOK)
	if c.visitor().get("/").hasStatus(http.StatusTooManyRequests).shows("slow down").Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
}

func TestAProxysOwnAuthorizationIsPassedOver(t *testing.T) {
	v := start(t).visitor()
	v.header.Set("Authorization", "Basic dXNlcjpwYXNz")
	v.get("/").hasStatus(http.StatusOK)
	v.header.Set("Authorization", "Bearer wrong")
	v.get("/").hasStatus(http.StatusUnauthorized)
}

func TestOthersWrongTokensDoNotKeepAnyoneFromSigningIn(t *testing.T) {
	c := start(t, func(o *Options) { o.Gate = gate.New(o.Registry.Auth, gate.Options{RateLimit: 0.001}) })
	token, _ := c.Token(auth.Curator)
	earlier := c.signedIn(token)
	c.visitor().get("/signin").submit("Sign in", "token", "wrong").hasStatus(http.StatusUnauthorized).
		submit("Sign in", "token", "wrong").hasStatus(http.StatusTooManyRequests).shows("too many wrong ones")

	earlier.get("/curate").hasStatus(http.StatusOK)
	lapsed := c.visitor()
	lapsed.client.Jar.SetCookies(c.site.PublicURL, []*http.Cookie{{Name: sessionCookie, Value: "ended"}})
	lapsed.get("/signin?next=/curate").hasStatus(http.StatusOK).submit("Sign in", "token", token).shows("Nothing waits")
}

func TestSigningInSaysWhenGroupsOverflowedOrTheIssuerIsDown(t *testing.T) {
	issuer := oidctest.New(t)
	c := start(t, func(o *Options) {
		o.OIDC = must(oidc.New(issuer.Config(map[string]auth.Role{"*": auth.Reader})))
	})
	issuer.SignInAs(oidctest.Claims{Subject: "busy", Other: map[string]any{"hasgroups": true}})
	c.visitor().get("/signin?next=/tags").follow("Continue with single sign-on").shows("too many groups").follow("Continue").shows("oidc:busy")

	v := c.visitor().withoutRedirects()
	callback := issuer.Visit(v.get("/signin/oidc").Header.Get("Location"))
	issuer.SetOutage(http.StatusServiceUnavailable)
	v.get(callback.RequestURI()).hasStatus(http.StatusServiceUnavailable).shows("try again shortly")

	state := must(url.Parse(v.get("/signin/oidc").Header.Get("Location"))).Query().Get("state")
	v.get(callbackPath + "?error=temporarily_unavailable&state=" + state).hasStatus(http.StatusServiceUnavailable)
}
