package registry

import (
	"encoding/json"
	"net/url"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/fault"
)

const codeCredentialsUnreadable = "credentials-unreadable"

// seal binds credentials to the card's origin, so that they open for no other.
func (r *Registry) seal(credentials *wire.Credentials, cardURL *url.URL) ([]byte, error) {
	if !r.sealer.hasKey() {
		return nil, fault.Errorf(fault.Invalid, "this registry cannot keep fetch credentials: its operator must set AGENTDEX_CREDENTIALS_KEY")
	}
	if err := egress.ValidateCredentials(*credentials); err != nil {
		return nil, invalid(err)
	}
	plain, err := json.Marshal(credentials)
	return r.sealer.seal(plain, originOf(cardURL)), err
}

func (r *Registry) unseal(sealed []byte, cardURL *url.URL) (*wire.Credentials, error) {
	if plain, err := r.sealer.open(sealed, originOf(cardURL)); err == nil {
		var credentials wire.Credentials
		return &credentials, json.Unmarshal(plain, &credentials)
	}
	return nil, &crawler.Failure{Finding: card.Finding{
		Level: card.LevelError, Code: codeCredentialsUnreadable, Message: "The agent's fetch credentials were stored under another key.",
		Remedy: "Start the registry with its earlier AGENTDEX_CREDENTIALS_KEY, or with --lost-credentials-key and register the agent again with its credentials.",
	}}
}

func originOf(u *url.URL) string { return u.Scheme + "://" + u.Host }
