package api

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/labstack/echo/v4"
)

// Header values that every answer shares, to spare their allocation.
var (
	noStore           = []string{"no-store"}
	revalidate        = []string{"public, no-cache"}
	revalidatePrivate = []string{"private, no-cache"}
	varyByToken       = []string{"Authorization"}
	jsonType          = []string{echo.MIMEApplicationJSON}
)

// maxPooledBuffer keeps a rare large answer from holding its memory.
const maxPooledBuffer = 256 << 10

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(buffer *bytes.Buffer) {
	if buffer.Cap() <= maxPooledBuffer {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

// heldAnswer collects a read's body, as its hash must go before it.
type heldAnswer struct {
	*bytes.Buffer
	header http.Header
}

func (a heldAnswer) Header() http.Header { return a.header }

// WriteHeader has nothing to record: a read that returns no error is a 200.
func (heldAnswer) WriteHeader(int) {}

// validated gives a read its ETag, length and caching rules, and answers 304 where the client has it already.
func (s *server) validated(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		body := buffers.Get().(*bytes.Buffer)
		defer recycle(body)
		if err := hold(c, next, body); err != nil {
			return err
		}
		response, request := c.Response(), c.Request()
		header := response.Header()
		header["Cache-Control"], header["Vary"] = revalidate, varyByToken
		if s.Registry.IsPrivate() || callerOf(request.Context()).Authenticated() {
			header["Cache-Control"] = revalidatePrivate
		}
		if header["Etag"] == nil {
			header["Etag"] = []string{`"` + strconv.FormatUint(xxhash.Sum64(body.Bytes()), 16) + `"`}
		}
		if matches(request.Header["If-None-Match"], header["Etag"][0]) {
			return c.NoContent(http.StatusNotModified)
		}
		header["Content-Length"] = []string{strconv.Itoa(body.Len())}
		_, err := response.Write(body.Bytes())
		return err
	}
}

func hold(c echo.Context, handler echo.HandlerFunc, body *bytes.Buffer) error {
	response := c.Response()
	defer c.SetResponse(response)
	c.SetResponse(echo.NewResponse(heldAnswer{body, response.Header()}, c.Echo()))
	return handler(c)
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
