package web

import (
	"net/http"
	"time"

	"github.com/agentdex-project/agentdex/api/gate"
)

const (
	sessionCookie = gate.SessionCookie
	loginCookie   = "agentdex-login"
	noticeCookie  = "agentdex-notice"
)

func (s *site) isSecure() bool { return s.PublicURL.Scheme == "https" }

// cookieName has the prefix that stops a sibling subdomain from setting the cookie.
func (s *site) cookieName(name string) string {
	if s.isSecure() {
		return "__Host-" + name
	}
	return name
}

func (s *site) cookie(r *request, name string) string {
	cookie, err := r.Cookie(s.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie is Lax and not Strict, since an OIDC issuer sends the browser back from another site.
func (s *site) setCookie(r *request, name, value string, expires time.Time) {
	r.keepFromCaches()
	r.SetCookie(&http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", Expires: expires,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.isSecure(),
	})
}

func (s *site) clearCookie(r *request, name string) { s.setCookie(r, name, "", time.Unix(1, 0)) }
