package secrets

import (
	"encoding/json"
	"net/url"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/source"
)

// SealCredentials binds credentials to the card's origin, so that they open for no other.
func (v *Vault) SealCredentials(credentials *wire.Credentials, cardURL *url.URL) ([]byte, error) {
	if !v.sealer.hasKey() {
		return nil, fault.Errorf(fault.Invalid, "this registry cannot keep fetch credentials: its operator must set AGENTDEX_CREDENTIALS_KEY")
	}
	if err := egress.ValidateCredentials(*credentials); err != nil {
		return nil, &fault.Error{Kind: fault.Invalid, Message: err.Error()}
	}
	plain, err := json.Marshal(credentials)
	return v.sealer.seal(plain, originOf(cardURL)), err
}

// OpenCredentials undoes SealCredentials. Under another key it gives a *crawler.Failure.
func (v *Vault) OpenCredentials(sealed []byte, cardURL *url.URL) (*wire.Credentials, error) {
	if plain, err := v.sealer.open(sealed, originOf(cardURL)); err == nil {
		var credentials wire.Credentials
		return &credentials, json.Unmarshal(plain, &credentials)
	}
	return nil, &crawler.Failure{Finding: card.Finding{
		Level: card.LevelError, Code: source.CodeCredentialsUnreadable, Message: "The agent's fetch credentials were stored under another key.",
		Remedy: "Start the registry with its earlier AGENTDEX_CREDENTIALS_KEY, or with --lost-credentials-key and register the agent again with its credentials.",
	}}
}
