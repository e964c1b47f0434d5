// Package web is the catalogue: server-rendered pages for browsing, publishing and curating agents.
package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/web/reference"
)

// Options are what the catalogue is built on.
type Options struct {
	Registry *registry.Registry
	Gate     *gate.Gate
	// PublicURL is where people reach the catalogue.
	PublicURL *url.URL
	// OIDC may be nil.
	OIDC *oidc.Issuer
}

type site struct {
	Options
	// origin is PublicURL without a trailing slash.
	origin      string
	assets      assets
	templates   templates
	crossOrigin *http.CrossOriginProtection
	sitemap     *sitemap
	outline     reference.Outline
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
	bundled := loadAssets()
	s = &site{
		Options:     options,
		origin:      strings.TrimSuffix(options.PublicURL.String(), "/"),
		assets:      bundled,
		templates:   loadTemplates(bundled),
		crossOrigin: http.NewCrossOriginProtection(),
		sitemap:     &sitemap{registry: options.Registry, fileSize: agentsInSitemap},
	}
	// A proxy may rewrite Host, which is all that an older browser's Origin can be compared with.
	if err := s.crossOrigin.AddTrustedOrigin(options.PublicURL.Scheme + "://" + options.PublicURL.Host); err != nil {
		return nil, err
	}
	s.outline, err = reference.Read()
	return s, err
}

func (s *site) mount(e *echo.Echo) {
	page := func(h handler) echo.HandlerFunc { return s.serve(route{handle: h, cost: gate.Read}) }
	fromMemory := func(h handler) echo.HandlerFunc { return s.serve(route{handle: h, cost: gate.Read, fromMemory: true}) }
	free := func(h handler) echo.HandlerFunc { return s.serve(route{handle: h, cost: gate.Free}) }
	costly := func(h handler) echo.HandlerFunc { return s.serve(route{handle: h, cost: gate.Fetch}) }

	e.GET("/assets/:name", s.assets.serve)
	e.GET("/", fromMemory(s.browse))
	e.GET("/tags", fromMemory(s.tags))
	e.GET("/domains/:domain", fromMemory(s.domain))
	e.GET(feedPath, fromMemory(s.feed))
	e.GET("/reference", fromMemory(s.reference))
	e.GET("/robots.txt", fromMemory(s.robots))
	if !s.Registry.IsPrivate() {
		e.GET("/sitemap.xml", page(s.sitemapIndex))
		e.GET("/sitemap-agents.xml", costly(s.sitemapFile))
	}

	e.GET("/agents/:id", page(s.agent))
	e.GET("/agents/:id/history", page(s.history))
	e.GET("/agents/:id/card.json", page(s.cardBytes))
	e.GET("/agents/:id/badge.svg", page(s.badge))
	e.POST("/agents/:id/refresh", costly(s.refresh))
	e.POST("/agents/:id/act", page(s.decide))
	e.POST("/agents/:id/move", costly(s.move))

	e.GET("/publish", fromMemory(s.publishPage))
	e.POST("/publish", costly(s.preview))
	e.POST("/register", costly(s.register))
	e.GET("/status/:id", page(s.status))
	e.GET("/prove", page(s.proofPage))
	e.POST("/prove", page(s.challenge))
	e.POST("/prove/check", costly(s.prove))

	e.GET("/signin", free(s.signInPage))
	e.POST("/signin", free(s.signInWithToken))
	e.GET("/signin/oidc", page(s.beginOIDC))
	e.GET(callbackPath, costly(s.finishOIDC))
	e.POST("/signout", page(s.signOut))

	e.GET("/curate", page(s.queue))
	e.GET("/curate/:list", page(s.worklist))
	e.GET("/curate/audit", page(s.audit))
	e.GET(blocksPath, page(s.blocks))
	e.POST(blocksPath, page(s.block))
	e.POST("/curate/unblock", page(s.unblock))

	e.HTTPErrorHandler = s.withNotFoundPage(e.HTTPErrorHandler)
}

// withNotFoundPage gives browsers a page for a path that no route has, and leaves all else to next.
func (s *site) withNotFoundPage(next echo.HTTPErrorHandler) echo.HTTPErrorHandler {
	notFound := s.serve(route{cost: gate.Read, fromMemory: true, handle: func(*request) error { return errNoPage }})
	return func(err error, c echo.Context) {
		r := c.Request()
		browsing := strings.Contains(r.Header.Get("Accept"), "text/html") && !strings.HasPrefix(r.URL.Path, "/v1/")
		wantsPage := browsing && errors.Is(err, echo.ErrNotFound) && !c.Response().Committed
		if !wantsPage || notFound(c) != nil {
			next(err, c)
		}
	}
}
