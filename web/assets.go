package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/labstack/echo/v4"
)

//go:embed assets
var assetFiles embed.FS

// bundles names each served file's sources, which are joined in the order of their names.
var bundles = []struct{ name, sources, contentType string }{
	{"site.css", "assets/*.css", "text/css; charset=utf-8"},
	{"site.js", "assets/*.js", "text/javascript; charset=utf-8"},
	{"icon.svg", "assets/icon.svg", "image/svg+xml"},
}

type asset struct {
	// path holds a hash of the body, so that browsers can keep it for good.
	path, contentType string
	body              []byte
}

// assets holds the bundles by name.
type assets map[string]asset

// loadAssets cannot fail, as its patterns are constants and its files are embedded.
func loadAssets() assets {
	loaded := assets{}
	for _, bundle := range bundles {
		sources, _ := fs.Glob(assetFiles, bundle.sources)
		var body []byte
		for _, source := range sources {
			part, _ := assetFiles.ReadFile(source)
			body = append(body, part...)
		}
		sum := sha256.Sum256(body)
		extension := path.Ext(bundle.name)
		hashed := fmt.Sprintf("/assets/%s.%x%s", strings.TrimSuffix(bundle.name, extension), sum[:6], extension)
		loaded[bundle.name] = asset{path: hashed, contentType: bundle.contentType, body: body}
	}
	return loaded
}

// serve answers for any hash, since a page may come from a replica of another version, but only its own may be kept.
func (a assets) serve(c echo.Context) error {
	stem, _, _ := strings.Cut(c.Param("name"), ".")
	found, ok := a[stem+path.Ext(c.Param("name"))]
	if !ok {
		return echo.ErrNotFound
	}
	caching := "no-store"
	if c.Request().URL.Path == found.path {
		caching = "public, max-age=31536000, immutable"
	}
	c.Response().Header().Set("Cache-Control", caching)
	c.Response().Header().Set("X-Content-Type-Options", "nosniff")
	return c.Blob(http.StatusOK, found.contentType, found.body)
}
