package demo

import (
	"embed"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/verify"
)

//go:embed cards
var cards embed.FS

const keySetPath = "/.well-known/jwks.json"

// publisher serves one sample's card.
type publisher struct {
	sample
	signer verify.Signer
	first  http.Handler
	// later is nil for a card that never changes.
	later   http.Handler
	evolved atomic.Bool
}

// publish adds a sample's card, key set and endpoints to mux.
func publish(mux *http.ServeMux, s sample) (*publisher, error) {
	p := &publisher{sample: s}
	body, err := cards.ReadFile("cards/" + s.name + ".json")
	if err != nil {
		return nil, err
	}
	if err := p.publishKey(mux); err != nil {
		return nil, err
	}
	if p.first, err = p.cardHandler(body, time.Now().Add(-24*time.Hour)); err != nil {
		return nil, err
	}
	if later, err := cards.ReadFile("cards/later/" + s.name + ".json"); err == nil {
		if p.later, err = p.cardHandler(later, time.Now()); err != nil {
			return nil, err
		}
	}
	mux.Handle(s.host+s.cardPath(), p)
	return p, serveEndpoints(mux, s, body)
}

func (p *publisher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p.later != nil && p.evolved.Load() {
		p.later.ServeHTTP(w, r)
	} else {
		p.first.ServeHTTP(w, r)
	}
}

func (p *publisher) publishKey(mux *http.ServeMux) error {
	if p.signing.algorithm == "" {
		return nil
	}
	key, err := verify.GenerateKey(p.signing.algorithm)
	if err != nil {
		return err
	}
	p.signer = verify.Signer{Key: key, KeySetURL: "https://" + p.host + keySetPath}
	keySet := p.signer.KeySet()
	if p.signing.keyWithheld {
		keySet = []byte(`{"keys": []}`)
	}
	mux.Handle(p.host+keySetPath, simhost.File(keySet, time.Now()))
	return nil
}

func (p *publisher) cardHandler(body []byte, modified time.Time) (http.Handler, error) {
	if !p.signing.afresh {
		signed, err := p.sign(body)
		return simhost.File(signed, modified), err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signed, err := p.sign(body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		simhost.File(signed, time.Time{}).ServeHTTP(w, r)
	}), nil
}

func (p *publisher) sign(body []byte) ([]byte, error) {
	switch {
	case p.signing.algorithm == "":
		return body, nil
	case p.signing.form == "":
		return p.signer.Sign(body)
	default:
		return p.signer.SignForm(body, p.signing.form)
	}
}
