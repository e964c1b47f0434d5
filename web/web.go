// Package web is the catalogue: server-rendered pages for browsing, publishing and curating agents.
package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"agentdex/api/gate"
	"agentdex/registry"
	"agentdex/registry/oidc"
)

// Options are what the catalogue is built on.
type Options struct {
	Registry *registry.Registry
	Gate     *gate.Gate
	// PublicURL is where people reach the catalogue.
	PublicURL *url.URL
	// OIDC may be nil.
	OIDC *oidc.Issuer
	// OpenAPI is the document that the API reference is rendered from.
	OpenAPI []byte
}

type site struct {
	Options
	// origin is PublicURL without a trailing slash.
	origin      string
	assets      assets
	templates   templates
	crossOrigin *http.CrossOriginProtection
}

// Mount adds the catalogue's routes.
func Mount(e *echo.Echo, options Options) error {
	s, err := newSite(options)
	if err != nil {
		return fmt.Errorf("building the catalogue: %w", err)
	}
	s.mount(e)
	return nil
}

func newSite(options Options) (s *site, err error) {
	if options.PublicURL == nil {
		return nil, errors.New("it needs a public URL")
	}
	s = &site{Options: options, origin: strings.TrimSuffix(options.PublicURL.String(), "/"), crossOrigin: http.NewCrossOriginProtection()}
	// A proxy may rewrite Host, which is all that an older browser's Origin can be compared with.
	if err := s.crossOrigin.AddTrustedOrigin(options.PublicURL.Scheme + "://" + options.PublicURL.Host); err != nil {
		return nil, err
	}
	if s.assets, err = loadAssets(); err != nil {
		return nil, err
	}
	s.templates, err = loadTemplates(s.assets)
	return s, err
}

func (s *site) mount(e *echo.Echo) {
	page := func(h handler) echo.HandlerFunc { return s.serve(route{handle: h, cost: gate.Read}) }
	fromMemory := func(h handler) echo.HandlerFunc { return s.serve(route{handle: h, cost: gate.Read, fromMemory: true}) }

	e.GET("/assets/:name", s.assets.serve)
	e.GET("/", fromMemory(s.browse))
	e.GET("/tags", fromMemory(s.tags))
	e.GET("/domains/:domain", fromMemory(s.domain))
	e.GET("/agents/:id", page(s.agent))
	e.GET("/agents/:id/history", page(s.history))
	e.GET("/agents/:id/card.json", page(s.cardBytes))
	e.GET("/agents/:id/badge.svg", fromMemory(s.badge))
	e.GET(feedPath, fromMemory(s.feed))

	e.HTTPErrorHandler = s.withNotFoundPage(e.HTTPErrorHandler)
}

// withNotFoundPage gives browsers a page for a path that no route has, and leaves all else to next.
func (s *site) withNotFoundPage(next echo.HTTPErrorHandler) echo.HTTPErrorHandler {
	notFound := s.serve(route{cost: gate.Read, fromMemory: true, handle: func(*visit) error { return errNoPage }})
	return func(err error, c echo.Context) {
		r := c.Request()
		browsing := strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, "/v1/")
		if !errors.Is(err, echo.ErrNotFound) || !browsing || c.Response().Committed || notFound(c) != nil {
			next(err, c)
		}
	}
}
