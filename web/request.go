package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// The only images are the catalogue's own, and the icons inside its style sheet.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// identifyPatience is how long a page that needs no database waits for it to say who is calling.
const identifyPatience = 2 * time.Second

var errNoPage = fault.Errorf(fault.NotFound, "there is no page at this address")

// request is an HTTP request together with its caller.
type request struct {
	echo.Context
	caller auth.Caller
	// session is the cookie's secret, where that is what identified the caller.
	session string
}

func (r *request) ctx() context.Context { return r.Request().Context() }

func (r *request) redirect(address string) error { return r.Redirect(http.StatusSeeOther, address) }

func (r *request) keepFromCaches() { r.Response().Header().Set("Cache-Control", "private, no-store") }

type handler func(*request) error

type route struct {
	handle handler
	cost   gate.Cost
	// fromMemory routes serve a caller as anonymous while the database cannot say who they are.
	fromMemory bool
}

func (s *site) serve(route route) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := &request{Context: c}
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		header.Add("Vary", "Cookie, Authorization")
		err := s.prepare(r, route)
		if err == nil {
			err = route.handle(r)
		}
		if err != nil && !c.Response().Committed {
			return s.showError(r, err)
		}
		return nil
	}
}

// prepare identifies the caller, charges the rate limit and reads any form.
func (s *site) prepare(r *request, route route) error {
	req := r.Request()
	ctx := r.ctx()
	if route.fromMemory {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, identifyPatience)
		defer cancel()
	}
	if err := s.identify(ctx, r); err != nil {
		databaseIsDown := errors.Is(err, context.DeadlineExceeded) || explain.Is(err, fault.Unavailable)
		if !route.fromMemory || !databaseIsDown || s.Registry.IsPrivate() {
			return err
		}
	}
	if r.caller.Authenticated() || req.Method == http.MethodPost {
		r.keepFromCaches()
	}
	if err := s.Gate.Charge(req.RemoteAddr, req.Header, r.caller, route.cost); err != nil {
		return err
	}
	if req.Method == http.MethodPost {
		return s.readForm(r)
	}
	return nil
}

// identify reads the session cookie, or else a bearer token.
func (s *site) identify(ctx context.Context, r *request) error {
	req := r.Request()
	if secret := s.cookie(r, sessionCookie); secret != "" {
		caller, err := s.Gate.IdentifySession(ctx, req.RemoteAddr, req.Header, secret)
		if err == nil {
			r.caller = caller
			r.session = secret
			return nil
		}
		// Both kinds mean that the session has ended, which must not keep its browser from signing in again.
		if !explain.Is(err, fault.Unauthenticated, fault.TooMany) {
			return err
		}
		s.clearCookie(r, sessionCookie)
	}
	bearer, _ := gate.Bearer(req.Header.Get("Authorization")) // another scheme is meant for a proxy in front
	caller, err := s.Gate.IdentifyToken(ctx, req.RemoteAddr, req.Header, bearer)
	if err == nil {
		r.caller = caller
	}
	return err
}
