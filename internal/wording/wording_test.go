package wording

import (
	"testing"

	"github.com/agentdex-project/agentdex/card"
)

func TestAuthenticationIsWorded(t *testing.T) {
	key := card.Scheme{Name: "key", Type: card.AuthAPIKey, In: "cookie", Parameter: "sid"}
	alternatives := []card.Requirement{
		{AllOf: []card.SchemeUse{{Scheme: "oauth", Scopes: []string{"read"}}, {Scheme: "key"}}},
		{AllOf: []card.SchemeUse{{Scheme: "oauth", Scopes: []string{"read", "write"}}}},
		{},
	}
	for _, test := range []struct{ got, want string }{
		{Authentication(card.Auth{}), "none is declared, though the agent may still ask for some"},
		{Authentication(card.Auth{Schemes: []card.Scheme{key}}), "the card as a whole requires none of its schemes"},
		{
			Authentication(card.Auth{Requirements: alternatives}),
			"callers need oauth with the scope read, together with key; or oauth with the scopes read, write; or no credentials",
		},
		{Scheme(key), "an API key, sent in the cookie sid"},
		{Scheme(card.Scheme{Type: card.AuthAPIKey}), "an API key"},
		{Scheme(card.Scheme{Type: card.AuthHTTP, HTTPScheme: "bearer", BearerFormat: "JWT"}), "a token of the format JWT, sent as Authorization: Bearer"},
		{Scheme(card.Scheme{Type: card.AuthHTTP, HTTPScheme: "digest"}), "an Authorization header of the scheme digest"},
		{Flow(card.Flow{Type: "ciba", PKCERequired: true}), "ciba, with PKCE"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

func TestCountsAndSentencesAreWorded(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Count(1, "card"), "1 card"},
		{Count(1234567, "card"), "1,234,567 cards"},
		{Sentence("give a reason"), "Give a reason."},
		{Sentence("acme.com is blocked."), "acme.com is blocked."},
		{Sentence(""), ""},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
