package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/registry"
)

// The only images are the catalogue's own, and the icons inside its style sheet.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// identifyPatience is how long a page that needs no database waits for it to say who is calling.
const identifyPatience = 2 * time.Second

var errNoPage = fault.Errorf(fault.NotFound, "there is no page at this address")

// visit is one request, and who makes it.
type visit struct {
	echo.Context
	caller auth.Caller
	// session is the cookie's secret, where that is what identified the caller.
	session string
}

func (v *visit) ctx() context.Context { return v.Request().Context() }

func (v *visit) redirect(address string) error { return v.Redirect(http.StatusSeeOther, address) }

func (v *visit) keepFromCaches() { v.Response().Header().Set("Cache-Control", "private, no-store") }

type handler func(*visit) error

type route struct {
	handle handler
	cost   gate.Cost
	// fromMemory routes serve a caller as anonymous while the database cannot say who they are.
	fromMemory bool
}

func (s *site) serve(route route) echo.HandlerFunc {
	return func(c echo.Context) error {
		v, header := &visit{Context: c}, c.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		header.Add("Vary", "Cookie, Authorization")
		err := s.admit(v, route)
		if err == nil {
			err = route.handle(v)
		}
		if err != nil && !c.Response().Committed {
			return s.showError(v, err)
		}
		return nil
	}
}

func (s *site) admit(v *visit, route route) error {
	r, ctx := v.Request(), v.ctx()
	if route.fromMemory {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, identifyPatience)
		defer cancel()
	}
	if err := s.identify(ctx, v); err != nil {
		databaseIsDown := errors.Is(err, context.DeadlineExceeded) || registry.Explain(err).Kind == fault.Unavailable
		if !route.fromMemory || !databaseIsDown || s.Registry.IsPrivate() {
			return err
		}
	}
	if v.caller.Authenticated() || r.Method == http.MethodPost {
		v.keepFromCaches()
	}
	if err := s.Gate.Charge(r.RemoteAddr, r.Header, v.caller, route.cost); err != nil {
		return err
	}
	if r.Method == http.MethodPost {
		return s.readForm(v)
	}
	return nil
}

// identify reads the session cookie, or else a bearer token.
func (s *site) identify(ctx context.Context, v *visit) error {
	r := v.Request()
	if secret := s.cookie(v, sessionCookie); secret != "" {
		caller, err := s.Gate.IdentifySession(ctx, r.RemoteAddr, r.Header, secret)
		if err == nil {
			v.caller, v.session = caller, secret
			return nil
		}
		// Both kinds mean that the session has ended, which must not keep its browser from signing in again.
		if kind := registry.Explain(err).Kind; kind != fault.Unauthenticated && kind != fault.TooMany {
			return err
		}
		s.clearCookie(v, sessionCookie)
	}
	bearer, _ := gate.Bearer(r.Header.Get("Authorization")) // another scheme is meant for a proxy in front
	caller, err := s.authenticate(ctx, r, bearer)
	v.caller = caller
	return err
}

func (s *site) authenticate(ctx context.Context, r *http.Request, token string) (auth.Caller, error) {
	caller, err := s.Gate.IdentifyToken(ctx, r.RemoteAddr, r.Header, token)
	if err != nil {
		return auth.Caller{}, err
	}
	return caller, nil
}
