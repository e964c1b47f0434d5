package search

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

func TestHitDecodesToTheAgentThatWasIndexed(t *testing.T) {
	want := wire.Agent{
		ID: "a1", Status: wire.Listed, Domain: "acme.com", CardURL: "https://acme.com/c?a=1&b=2", Identifier: "urn:air:acme.com:tides", SHA256: "ab",
		Card: card.Card{
			Name: `"Tides" <潮>`, Description: "one\\two", Version: "1", Provider: card.Provider{Organization: "Acme"},
			Tags: []string{"sea", `a"b`}, Skills: []card.Skill{{ID: `{"id":`, Name: "High"}, {ID: "low"}},
			Interfaces:   []card.Interface{{URL: "https://acme.com/a2a", Binding: "GRPC", ProtocolVersion: "1.0", Tenant: "t"}},
			Capabilities: card.Capabilities{Streaming: true}, Auth: card.Auth{Types: card.AuthTypes[:2]},
		},
		Signature:      card.Signature{Status: card.Verified, KeySource: "host"},
		DomainVerified: true, Health: wire.HealthReachable, ChangeWaiting: true, Behind: true, Featured: true, Private: true,
		CuratorTags: []string{"picked"}, UpdatedAt: time.Unix(1_700_000_000, 123_456_000),
	}
	got := Hit{Summary: listingOf(1, want).Summary, Score: 2, MatchedSkills: []string{"low"}}.Decode(Labels | Access)
	wantEqual(t, got.SkillIDs, []string{want.Skills[0].ID, want.Skills[1].ID})
	if diff := cmp.Diff(wire.Hit{Agent: want, Score: 2, MatchedSkills: []string{"low"}}, got.Hit); diff != "" {
		t.Error(diff)
	}
}
