package web

import (
	"cmp"
	"net/url"
	"time"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
)

const (
	callbackPath  = "/signin/callback"
	loginLifetime = 10 * time.Minute
	// maxNextBytes keeps the login cookie within what browsers store.
	maxNextBytes = 1000
)

type signInView struct {
	frame
	Next               string
	HasOIDC, IsPrivate bool
	// Warning is about a sign-in that has just succeeded.
	Warning string
}

func (s *site) newSignInView(next string) *signInView {
	return &signInView{frame: frame{Title: "Sign in"}, Next: localPath(next, "/"), HasOIDC: s.OIDC.CanSignIn(), IsPrivate: s.Registry.IsPrivate()}
}

func (s *site) signInPage(v *visit) error {
	return s.show(v, "signin", s.newSignInView(v.QueryParam("next")))
}

func (s *site) signInWithToken(v *visit) error {
	if err := s.startTokenSession(v); err != nil {
		return s.showRefused(v, "signin", s.newSignInView(v.field("next")), err)
	}
	return nil
}

// startTokenSession charges the token and not the address, where others' wrong tokens may come from.
func (s *site) startTokenSession(v *visit) error {
	r := v.Request()
	caller, err := s.authenticate(v.ctx(), r, v.field("token"))
	if err != nil {
		return err
	}
	if err := s.Gate.Charge(r.RemoteAddr, r.Header, caller, gate.Read); err != nil {
		return err
	}
	return s.startSession(v, caller, v.field("next"))
}

// startSession replaces any session that the browser has.
func (s *site) startSession(v *visit, caller auth.Caller, next string) error {
	secret, expires, err := s.Registry.StartSession(v.ctx(), caller)
	if err != nil {
		return err
	}
	if err := s.endSession(v); err != nil {
		return err
	}
	s.setCookie(v, sessionCookie, secret, expires.Add(-registry.ClockSkew())) // the browser does not go by the database's clock
	if caller.Warning != "" {
		v.caller, v.session = caller, secret
		page := s.newSignInView(next)
		page.Warning = caller.Warning
		return s.show(v, "signin", page)
	}
	return v.redirect(localPath(next, "/"))
}

func (s *site) endSession(v *visit) error {
	if v.session == "" {
		return nil
	}
	return s.Registry.EndSession(v.ctx(), v.session)
}

func (s *site) signOut(v *visit) error {
	if err := s.endSession(v); err != nil {
		return err
	}
	s.clearCookie(v, sessionCookie)
	return v.redirect("/")
}

func (s *site) beginOIDC(v *visit) error {
	if !s.OIDC.CanSignIn() {
		return errNoPage
	}
	login, next := oidc.NewLogin(), v.QueryParam("next")
	address, err := s.OIDC.SignInURL(v.ctx(), login, s.origin+callbackPath)
	if err != nil {
		return err
	}
	if len(next) > maxNextBytes {
		next = ""
	}
	kept := url.Values{"state": {login.State}, "nonce": {login.Nonce}, "verifier": {login.Verifier}, "next": {next}}
	s.setCookie(v, loginCookie, kept.Encode(), time.Now().Add(loginLifetime))
	return v.redirect(address)
}

func (s *site) finishOIDC(v *visit) error {
	if !s.OIDC.CanSignIn() {
		return errNoPage
	}
	kept, _ := url.ParseQuery(s.cookie(v, loginCookie)) // a damaged cookie lacks the state
	s.clearCookie(v, loginCookie)
	caller, err := s.oidcCaller(v, oidc.Login{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")})
	if err == nil {
		err = s.startSession(v, caller, kept.Get("next"))
	}
	if err != nil {
		return s.showRefused(v, "signin", s.newSignInView(kept.Get("next")), err)
	}
	return nil
}

func (s *site) oidcCaller(v *visit, login oidc.Login) (auth.Caller, error) {
	if login.State == "" || login.State != v.QueryParam("state") {
		return auth.Caller{}, fault.Errorf(fault.Unauthenticated, "this sign-in has expired, or began in another browser: start again")
	}
	if v.QueryParam("code") == "" {
		cause := card.Cut(card.Plain(cmp.Or(v.QueryParam("error"), "no code")), 100)
		kind := fault.Unauthenticated
		if oidc.IsOutageCode(cause) {
			kind = fault.Unavailable
		}
		return auth.Caller{}, fault.Errorf(kind, "the identity provider did not sign you in: %s", cause)
	}
	return s.OIDC.FinishSignIn(v.ctx(), login, s.origin+callbackPath, v.QueryParam("state"), v.QueryParam("code"))
}
