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
func (s *site) readForm(v *visit) error {
	r := v.Request()
	if s.crossOrigin.Check(r) != nil {
		return fault.Errorf(fault.Forbidden, "the form was sent from another site: open it in this catalogue and send it again")
	}
	r.Body = http.MaxBytesReader(v.Response(), r.Body, maxFormBytes)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(maxFormBytes)
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return fault.Errorf(fault.Invalid, "the form is malformed or too large: a card can have 1 MiB at most")
	}
	if v.session != "" && !hmac.Equal([]byte(v.field("csrf")), []byte(v.formToken())) {
		return fault.Errorf(fault.Forbidden, "the form does not belong to this sign-in: go back, reload the page and send it again")
	}
	return nil
}

// formToken ties a form to a session. It is derived from the secret, so every replica can check it.
func (v *visit) formToken() string {
	if v.session == "" {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(v.session))
	mac.Write([]byte("form"))
	return hex.EncodeToString(mac.Sum(nil))
}

func (v *visit) field(name string) string { return strings.TrimSpace(v.Request().PostFormValue(name)) }

// listField reads a field of names that commas separate.
func (v *visit) listField(name string) []string {
	var items []string
	for item := range strings.SplitSeq(v.field(name), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
