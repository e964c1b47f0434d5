package a2a

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	protocol "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/go-jose/go-jose/v4"
	"github.com/labstack/echo/v4"
	"github.com/tidwall/sjson"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/secrets"
	"github.com/agentdex-project/agentdex/verify"
)

// sharedSigner uses Ed25519, whose signatures are deterministic, so that every replica serves the same bytes.
func sharedSigner(ctx context.Context, o Options) (verify.Signer, error) {
	secret, err := o.Registry.Secrets.SharedSecret(ctx, "card-signing-key", []byte(rand.Text()+rand.Text()))
	if err != nil {
		return verify.Signer{}, err
	}
	seed := sha256.Sum256(secret)
	signer := verify.Signer{Key: &jose.JSONWebKey{Key: ed25519.NewKeyFromSeed(seed[:])}}
	if o.PublicURL.Scheme == "https" {
		signer.KeySetURL = o.PublicURL.JoinPath(keySetPath).String()
	}
	return signer, nil
}

// ownDocuments returns the handlers of the registry's card, at both well-known paths, and of its key set.
func ownDocuments(ctx context.Context, o Options) (map[string]echo.HandlerFunc, error) {
	current, older, err := ownCards(ctx, ownCard(o))
	if err != nil {
		return nil, fmt.Errorf("write the registry's own card: %w", err)
	}
	signer, err := sharedSigner(ctx, o)
	if errors.Is(err, secrets.ErrWrongKey) {
		return map[string]echo.HandlerFunc{card.WellKnownPath: document(current), card.LegacyPath: document(older), keySetPath: noKeySet}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("load the registry's signing key: %w", err)
	}
	documents := map[string]echo.HandlerFunc{keySetPath: document(signer.KeySet())}
	for path, body := range map[string][]byte{card.WellKnownPath: current, card.LegacyPath: older} {
		signed, err := signer.Sign(body)
		if err != nil {
			return nil, fmt.Errorf("sign the registry's own card: %w", err)
		}
		documents[path] = document(signed)
	}
	return documents, nil
}

// noKeySet is an outage. An empty key set would tell verifiers that the key is withdrawn.
func noKeySet(echo.Context) error {
	return &fault.Error{Kind: fault.Unavailable, RetryAfter: time.Minute,
		Message: "the registry cannot read its signing key: its operator must start it with the right AGENTDEX_CREDENTIALS_KEY"}
}

// ownCards returns the card for each well-known path. Both have the members of 1.0 and of 0.3. They differ only
// where there is a security scheme, as no shape of one is read by the strict clients of both versions.
func ownCards(ctx context.Context, own *protocol.AgentCard) (current, older []byte, err error) {
	older, err = a2av0.NewStaticAgentCardProducer(own).(a2asrv.AgentCardJSONProducer).CardJSON(ctx)
	if err != nil || own.SecuritySchemes == nil {
		return older, older, err
	}
	current, err = sjson.SetBytes(older, "securitySchemes", own.SecuritySchemes)
	return current, older, err
}

func ownCard(o Options) *protocol.AgentCard {
	modes := []string{"text/plain", "application/json"}
	own := &protocol.AgentCard{
		Name:              "agentdex",
		Description:       "A curated registry of A2A agents. Say what you need done, and it answers with agents that can do it, their cards and their endpoints.",
		Version:           cmp.Or(o.Version, "dev"),
		DefaultInputModes: modes, DefaultOutputModes: modes,
		Skills: []protocol.AgentSkill{{
			ID: "find-agents", Name: "Find agents", Tags: []string{"discovery", "registry", "search"},
			Description: "Finds agents by plain words in a text part, by a filter in a data part, or by both. The data part takes query, limit, cursor, " +
				"facets and the filters tag, skill, capability, inputMode, outputMode, binding, protocolVersion, auth, provider, domain and signature.",
			Examples: []string{"Find an agent that can book flights", "Which agents translate documents?", `{"query": "forecast", "tag": ["weather"], "auth": ["none"]}`},
		}},
	}
	endpoint := o.PublicURL.JoinPath(basePath).String()
	for _, version := range versions {
		offer := func(address string, binding protocol.TransportProtocol) {
			own.SupportedInterfaces = append(own.SupportedInterfaces, &protocol.AgentInterface{URL: address, ProtocolBinding: binding, ProtocolVersion: version})
		}
		offer(endpoint, protocol.TransportProtocolJSONRPC)
		offer(endpoint, protocol.TransportProtocolHTTPJSON)
		if o.GRPCAddress != "" {
			offer(o.GRPCAddress, protocol.TransportProtocolGRPC)
		}
	}
	if o.Registry.IsPrivate() {
		own.SecuritySchemes = protocol.NamedSecuritySchemes{"bearer": protocol.HTTPAuthSecurityScheme{Scheme: "Bearer", Description: "A token of this registry."}}
		own.SecurityRequirements = protocol.SecurityRequirementsOptions{{"bearer": {}}}
	}
	return own
}

// document serves bytes that never change while the process runs. They are open to all, even in a private
// registry, since the card is how a client learns that it needs a token.
func document(body []byte) echo.HandlerFunc {
	return func(c echo.Context) error {
		audience := "public"
		if c.Request().Header.Get("Authorization") != "" {
			audience = "private"
		}
		c.Response().Header().Set("Cache-Control", audience+", max-age=300")
		return httpmsg.Send(c, body)
	}
}
