package httpmsg

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
)

// Header values that every answer shares, to spare their allocation.
var (
	noStore           = []string{"no-store"}
	revalidate        = []string{"public, no-cache"}
	revalidatePrivate = []string{"private, no-cache"}
	varyByToken       = []string{"Authorization"}
)

// NoStore keeps an answer out of every cache.
func NoStore(header http.Header) { header["Cache-Control"] = noStore }

// Revalidate has caches ask again before each use, since an agent may turn private at any time.
// Shared caches keep only an answer that is not private.
func Revalidate(header http.Header, isPrivate bool) {
	header["Cache-Control"] = revalidate
	if isPrivate {
		header["Cache-Control"] = revalidatePrivate
	}
	if header["Vary"] == nil {
		header["Vary"] = varyByToken
	} else {
		header.Add("Vary", "Authorization")
	}
}

// Send answers a read with body, or with 304 where the client has it already. An ETag or a Content-Type that is set stays.
func Send(c echo.Context, body []byte) error {
	header := c.Response().Header()
	if header["Etag"] == nil {
		header["Etag"] = []string{`"` + strconv.FormatUint(xxhash.Sum64(body), 16) + `"`}
	}
	if matches(c.Request().Header["If-None-Match"], header["Etag"][0]) {
		return c.NoContent(http.StatusNotModified)
	}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	return c.Blob(http.StatusOK, echo.MIMEApplicationJSON, body)
}

// matches compares weakly, as RFC 9110 asks for If-None-Match, and as a proxy that compresses needs.
func matches(ifNoneMatch []string, etag string) bool {
	for _, line := range ifNoneMatch {
		for candidate := range strings.SplitSeq(line, ",") {
			if candidate = strings.TrimSpace(candidate); candidate == "*" || strings.TrimPrefix(candidate, "W/") == etag {
				return true
			}
		}
	}
	return false
}

// AnyOrigin lets the pages of any site call a protocol that only reads.
var AnyOrigin = middleware.CORSWithConfig(middleware.CORSConfig{
	AllowMethods: []string{http.MethodGet, http.MethodPost}, ExposeHeaders: []string{"ETag", "Retry-After"},
})

// maxPooledBytes keeps a rare large answer from holding its memory.
const maxPooledBytes = 256 << 10

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Buffer returns an empty one to build an answer in.
func Buffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

// Recycle takes a buffer back once its answer is sent.
func Recycle(buffer *bytes.Buffer) {
	if buffer.Cap() <= maxPooledBytes {
		buffer.Reset()
		buffers.Put(buffer)
	}
}
