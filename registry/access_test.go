package registry_test

import (
	"testing"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/auth/oidc/oidctest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/feed"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/search"
)

// leastRoles demands that each call refuses the callers below its role, and no others.
func leastRoles(r *rig, calls map[auth.Role]map[string]func(auth.Caller) error) {
	callers := []auth.Caller{anonymous, r.caller(auth.Reader), r.caller(auth.Publisher), r.caller(auth.Curator), r.caller(auth.Admin)}
	for least, named := range calls {
		for name, call := range named {
			for _, caller := range callers {
				var refusal, want fault.Kind
				if err := call(caller); err != nil {
					refusal = explain.Error(err).Kind
				}
				if refusal != fault.Unauthenticated && refusal != fault.Forbidden {
					refusal = want
				}
				if caller.Role < least && caller.Authenticated() {
					want = fault.Forbidden
				} else if caller.Role < least {
					want = fault.Unauthenticated
				}
				same(r.t, name+" as "+caller.Role.String(), refusal, want)
			}
		}
	}
}

func TestEachCallInAPrivateRegistryNeedsItsRole(t *testing.T) {
	r := start(t, registry.Config{Private: true})
	ctx, id := t.Context(), r.Publish(acme, simhost.Card(acme, "A")).ID
	type caller = auth.Caller
	leastRoles(r, map[auth.Role]map[string]func(caller) error{
		auth.Reader: {
			"List":     func(c caller) error { return errOf(r.List(ctx, c, nil, registry.Page{})) },
			"Search":   func(c caller) error { return errOf(r.Search(c, search.Query{})) },
			"Tags":     func(c caller) error { return errOf(r.Tags(c, search.TagQuery{})) },
			"Agent":    func(c caller) error { return errOf(r.Agent(ctx, c, id)) },
			"Card":     func(c caller) error { return errOf(r.Card(ctx, c, id, "")) },
			"Versions": func(c caller) error { return errOf(r.Versions(ctx, c, id, registry.Page{})) },
			"Status":   func(c caller) error { return errOf(r.Status(ctx, c, id)) },
			"Changes":  func(c caller) error { return errOf(r.Changes(ctx, c, feed.Query{})) },
			"Refresh":  func(c caller) error { return errOf(r.Refresh(ctx, c, id)) },
			"Check":    func(c caller) error { return errOf(r.Check(ctx, c, registry.CheckRequest{URL: acme})) },
		},
		auth.Publisher: {
			"Register":  func(c caller) error { return errOf(r.register(c, acme)) },
			"Challenge": func(c caller) error { return errOf(r.Challenge(c, acme, "")) },
			"Prove":     func(c caller) error { return errOf(r.Prove(ctx, c, acme, "")) },
		},
		auth.Curator: {
			"Reviews":     func(c caller) error { return errOf(r.Reviews(ctx, c, registry.Page{})) },
			"Worklist":    func(c caller) error { return errOf(r.Worklist(ctx, c, wire.WorklistGone, registry.Page{})) },
			"Approve":     func(c caller) error { return errOf(r.Approve(ctx, c, id, "0", "")) },
			"Reject":      func(c caller) error { return errOf(r.Reject(ctx, c, id, "0", "no")) },
			"Suspend":     func(c caller) error { return errOf(r.Suspend(ctx, c, id, "")) },
			"Restore":     func(c caller) error { return errOf(r.Restore(ctx, c, id, "")) },
			"Delete":      func(c caller) error { return r.Delete(ctx, c, "absent", "") },
			"Curate":      func(c caller) error { return errOf(r.Curate(ctx, c, id, wire.Curation{})) },
			"Move":        func(c caller) error { return errOf(r.Move(ctx, c, anonymous, id, acme, nil)) },
			"Block":       func(c caller) error { return r.Block(ctx, c, "spam.test", "spam", nil) },
			"Unblock":     func(c caller) error { return r.Unblock(ctx, c, "spam.test", nil) },
			"Blocks":      func(c caller) error { return errOf(r.Blocks(ctx, c, "")) },
			"Audit":       func(c caller) error { return errOf(r.Audit(ctx, c, "", registry.Page{})) },
			"TrustedKeys": func(c caller) error { return errOf(r.TrustedKeys(ctx, c, "")) },
		},
		auth.Admin: {
			"Trust":         func(c caller) error { return errOf(r.Trust(ctx, c, wire.TrustedKeys{})) },
			"Distrust":      func(c caller) error { return r.Distrust(ctx, c, acme) },
			"CreateToken":   func(c caller) error { return errOf(r.CreateToken(ctx, c, wire.TokenRequest{})) },
			"Tokens":        func(c caller) error { return errOf(r.Tokens(ctx, c)) },
			"RevokeToken":   func(c caller) error { return r.RevokeToken(ctx, c, "absent") },
			"CreateWebhook": func(c caller) error { return errOf(r.CreateWebhook(ctx, c, wire.WebhookRequest{})) },
			"Webhooks":      func(c caller) error { return errOf(r.Webhooks(ctx, c)) },
			"DeleteWebhook": func(c caller) error { return r.DeleteWebhook(ctx, c, "absent") },
		},
	})
}

func TestJWTOfTheIssuerSeesItsGroupsAgentsBesideOrdinaryTokens(t *testing.T) {
	server := oidctest.New(t)
	r := start(t, registry.Config{Private: true, Identify: must(oidc.New(server.Config(map[string]auth.Role{"finance": auth.Reader}))).Identify})
	r.Network.Host(acme).SetCard(simhost.Card(acme, "Ledger"))
	r.registered(r.caller(auth.Curator), wire.Registration{URL: acme, Groups: []string{"finance"}})
	person := func(group string) auth.Caller {
		return must(r.Authenticate(t.Context(), server.Token(oidctest.Claims{Subject: "7", Groups: []string{group}})))
	}
	r.shows(person("finance"), "", "Ledger")
	r.fails(errOf(r.Search(person("sales"), search.Query{})), fault.Forbidden)
}
