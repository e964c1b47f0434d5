package api

import (
	"bytes"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/registry"
)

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
		body := httpmsg.Buffer()
		defer httpmsg.Recycle(body)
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

// jsonType is shared, to spare its allocation.
var jsonType = []string{echo.MIMEApplicationJSON}

// spliced is an answer that appends JSON which was encoded ahead.
type spliced func(dst []byte) []byte

func (a spliced) VisitSearchResponse(w http.ResponseWriter) error { return a.write(w) }

func (a spliced) VisitListAgentsResponse(w http.ResponseWriter) error { return a.write(w) }

// write appends straight into the buffer that holds a read's answer.
func (a spliced) write(w http.ResponseWriter) error {
	held := w.(*echo.Response).Writer.(heldAnswer)
	w.Header()["Content-Type"] = jsonType
	_, err := w.Write(a(held.AvailableBuffer()))
	return err
}

// servedCard is a card's bytes, which no encoder may touch.
type servedCard registry.CardBytes

func (a servedCard) VisitGetCardResponse(w http.ResponseWriter) error {
	header := w.Header()
	header["Content-Type"] = jsonType
	header.Set("ETag", `"`+a.SHA256+`"`)
	// The bytes are a stranger's, and come from the catalogue's own origin.
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	_, err := w.Write(a.Body)
	return err
}
