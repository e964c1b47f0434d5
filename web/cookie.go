package web

import (
	"net/http"
	"time"

	"github.com/agentdex-project/agentdex/api/gate"
)

const (
	sessionCookie = gate.SessionCookie
	loginCookie   = "agentdex-login"
)

func (s *site) isSecure() bool { return s.PublicURL.Scheme == "https" }

// cookieName has the prefix that stops a sibling subdomain from setting the cookie.
func (s *site) cookieName(name string) string {
	if s.isSecure() {
		return "__Host-" + name
	}
	return name
}

func (s *site) cookie(v *visit, name string) string {
	cookie, err := v.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie is Lax and not Strict, since an OIDC issuer sends the browser back from another site.
func (s *site) setCookie(v *visit, name, value string, expires time.Time) {
	v.keepFromCaches()
	v.SetCookie(&http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", Expires: expires,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.isSecure(),
	})
}

func (s *site) clearCookie(v *visit, name string) { s.setCookie(v, name, "", time.Unix(1, 0)) }
