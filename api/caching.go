package api

import (
	"bytes"
	"net/http"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/httpmsg"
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
		isPrivate := s.Registry.IsPrivate() || callerOf(c.Request().Context()).Authenticated()
		httpmsg.Revalidate(c.Response().Header(), isPrivate)
		return httpmsg.Send(c, body.Bytes())
	}
}

func hold(c echo.Context, handler echo.HandlerFunc, body *bytes.Buffer) error {
	response := c.Response()
	defer c.SetResponse(response)
	c.SetResponse(echo.NewResponse(heldAnswer{body, response.Header()}, c.Echo()))
	return handler(c)
}
