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
	"github.com/agentdex-project/agentdex/store"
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

func (s *site) signInPage(r *request) error {
	return s.show(r, "signin", s.newSignInView(r.QueryParam("next")))
}

func (s *site) signInWithToken(r *request) error {
	if err := s.startTokenSession(r); err != nil {
		return s.showRefused(r, "signin", s.newSignInView(r.field("next")), err)
	}
	return nil
}

// startTokenSession charges the token and not the address, where others' wrong tokens may come from.
func (s *site) startTokenSession(r *request) error {
	req := r.Request()
	caller, err := s.Gate.IdentifyToken(r.ctx(), req.RemoteAddr, req.Header, r.field("token"))
	if err != nil {
		return err
	}
	if err := s.Gate.Charge(req.RemoteAddr, req.Header, caller, gate.Read); err != nil {
		return err
	}
	return s.startSession(r, caller, r.field("next"))
}

// startSession replaces any session that the browser has.
func (s *site) startSession(r *request, caller auth.Caller, next string) error {
	secret, expires, err := s.Registry.Auth.StartSession(r.ctx(), caller)
	if err != nil {
		return err
	}
	if err := s.endSession(r); err != nil {
		return err
	}
	s.setCookie(r, sessionCookie, secret, expires.Add(-store.ClockSkew())) // the browser does not go by the database's clock
	if caller.Warning != "" {
		r.caller = caller
		r.session = secret
		page := s.newSignInView(next)
		page.Warning = caller.Warning
		return s.show(r, "signin", page)
	}
	return r.redirect(localPath(next, "/"))
}

func (s *site) endSession(r *request) error {
	if r.session == "" {
		return nil
	}
	return s.Registry.Auth.EndSession(r.ctx(), r.session)
}

func (s *site) signOut(r *request) error {
	if err := s.endSession(r); err != nil {
		return err
	}
	s.clearCookie(r, sessionCookie)
	return r.redirect("/")
}

func (s *site) beginOIDC(r *request) error {
	if !s.OIDC.CanSignIn() {
		return errNoPage
	}
	login := oidc.NewLogin()
	address, err := s.OIDC.SignInURL(r.ctx(), login, s.origin+callbackPath)
	if err != nil {
		return err
	}
	next := r.QueryParam("next")
	if len(next) > maxNextBytes {
		next = ""
	}
	kept := url.Values{"state": {login.State}, "nonce": {login.Nonce}, "verifier": {login.Verifier}, "next": {next}}
	s.setCookie(r, loginCookie, kept.Encode(), time.Now().Add(loginLifetime))
	return r.redirect(address)
}

func (s *site) finishOIDC(r *request) error {
	if !s.OIDC.CanSignIn() {
		return errNoPage
	}
	kept, _ := url.ParseQuery(s.cookie(r, loginCookie)) // a damaged cookie lacks the state
	s.clearCookie(r, loginCookie)
	caller, err := s.oidcCaller(r, oidc.Login{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")})
	if err == nil {
		err = s.startSession(r, caller, kept.Get("next"))
	}
	if err != nil {
		return s.showRefused(r, "signin", s.newSignInView(kept.Get("next")), err)
	}
	return nil
}

func (s *site) oidcCaller(r *request, login oidc.Login) (auth.Caller, error) {
	if login.State == "" || login.State != r.QueryParam("state") {
		return auth.Caller{}, fault.Errorf(fault.Unauthenticated, "this sign-in has expired, or began in another browser: start again")
	}
	if r.QueryParam("code") == "" {
		cause := card.Cut(card.Plain(cmp.Or(r.QueryParam("error"), "no code")), 100)
		kind := fault.Unauthenticated
		if oidc.IsOutageCode(cause) {
			kind = fault.Unavailable
		}
		return auth.Caller{}, fault.Errorf(kind, "the identity provider did not sign you in: %s", cause)
	}
	return s.OIDC.FinishSignIn(r.ctx(), login, s.origin+callbackPath, r.QueryParam("state"), r.QueryParam("code"))
}
