package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/registry"
)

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
