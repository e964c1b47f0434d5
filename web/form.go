package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// maxFormBytes has room for a pasted card and its key set.
const maxFormBytes = 2*card.MaxBytes + 64<<10

// readForm parses a posted form, and refuses one that another site could have made the browser send.
func (s *site) readForm(r *request) error {
	req := r.Request()
	if s.crossOrigin.Check(req) != nil {
		return fault.Errorf(fault.Forbidden, "the form was sent from another site: open it in this catalogue and send it again")
	}
	req.Body = http.MaxBytesReader(r.Response(), req.Body, maxFormBytes)
	err := req.ParseForm()
	if err == nil {
		err = req.ParseMultipartForm(maxFormBytes)
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return fault.Errorf(fault.Invalid, "the form is malformed or too large: a card can have 1 MiB at most")
	}
	if r.session != "" && !hmac.Equal([]byte(r.field("csrf")), []byte(r.formToken())) {
		return fault.Errorf(fault.Forbidden, "the form does not belong to this sign-in: go back, reload the page and send it again")
	}
	return nil
}

// formToken ties a form to a session. It is derived from the secret, so every replica can check it.
func (r *request) formToken() string {
	if r.session == "" {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(r.session))
	mac.Write([]byte("form"))
	return hex.EncodeToString(mac.Sum(nil))
}

func (r *request) field(name string) string {
	return strings.TrimSpace(r.Request().PostFormValue(name))
}

// next is the page that the form asks to go back to.
func (r *request) next(fallback string) string { return localPath(r.field("next"), fallback) }
