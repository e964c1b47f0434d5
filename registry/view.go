package registry

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

// standing returns an agent's status as callers see it, and the reason where it is not listed.
func (r *Registry) standing(record *store.Record) (wire.Status, string) {
	switch {
	case record.Delisted:
		return wire.Delisted, "The domain's owner has delisted it."
	case record.Rules.Block != "":
		return wire.Suspended, "Its domain is blocked: " + record.Rules.Block
	case record.Withdrawn && (record.Status == wire.Listed || record.Status == wire.Pending):
		return wire.Gone, "The catalogue that it came from no longer names it."
	case record.Status == wire.Pending:
		return wire.Pending, "It waits for a curator's review."
	case record.Status != wire.Listed:
		return record.Status, record.Reason
	case record.Gone && record.Waiting != nil && record.Crawl.Failures == 0:
		return wire.Gone, "It has come back with a different card, which waits for review."
	case record.Gone:
		return wire.Gone, "Its card has been withdrawn, or has not been fetched for seven days."
	}
	if cause, unfit := card.FirstError(r.errorsOf(record.Rules, record.Accepted.Reading)); unfit {
		return wire.Suspended, cause.Message
	}
	return wire.Listed, ""
}

func (r *Registry) onShow(record *store.Record) bool {
	status, _ := r.standing(record)
	return status == wire.Listed
}

// agent returns all that is known of an agent, whoever asks. An address that an earlier release stored may hold a secret, so each is masked.
func (r *Registry) agent(record *store.Record) wire.Agent {
	version, crawl := record.Shown(), record.Crawl
	agent := wire.Agent{
		ID: record.ID, Domain: record.Domain, CardURL: card.Mask(record.CardURL), SHA256: version.SHA256,
		Card: version.Reading.Card, Signature: version.Reading.Signature, Findings: version.Reading.Findings,
		DomainVerified: record.Rules.Verified, Health: wire.HealthUnknown,
		ChangeWaiting: record.Accepted != nil && record.Waiting != nil, Behind: record.Behind,
		Featured: record.Featured, CuratorTags: record.CuratorTags, CuratorNote: record.CuratorNote,
		Private: record.Private, Groups: record.Groups, Queries: maskEach(record.Queries),
		UpdatedAt: *cmp.Or(version.AcceptedAt, &version.SeenAt), CreatedAt: record.CreatedAt,
		Crawl: &wire.Crawl{
			LastCheckedAt: crawl.CheckedAt, LastGoodAt: crawl.GoodAt, NextCheckAt: crawl.NextAt,
			Failures: crawl.Failures, Problem: maskedProblem(record), Recent: crawl.Recent.Checks(),
		},
	}
	agent.Status, agent.StatusReason = r.standing(record)
	if record.Probe != nil {
		probe := *record.Probe
		probe.Detail = card.MaskAbout(probe.Detail, record.CardURL)
		agent.Health, agent.Probe = probe.Health, &probe
	}
	if waiting := record.Waiting; waiting != nil && waiting.State == store.VersionWaiting {
		agent.Waiting = &wire.Waiting{SHA256: waiting.SHA256, Since: waiting.SeenAt, Reasons: waiting.Reasons}
	}
	return agent
}

func maskedProblem(record *store.Record) []card.Finding {
	problem := slices.Clone(record.Crawl.Problem)
	for i, finding := range problem {
		problem[i].Message = card.MaskAbout(finding.Message, record.CardURL)
	}
	return problem
}

func maskEach(texts []string) []string {
	masked := slices.Clone(texts)
	for i, text := range masked {
		masked[i] = card.Mask(text)
	}
	return masked
}

// view returns an agent as one caller may see it.
func (r *Registry) view(caller auth.Caller, record *store.Record) wire.Agent {
	agent := r.agent(record)
	if manages(caller, record) {
		return agent
	}
	agent.Groups = nil
	if agent.Waiting != nil {
		agent.Waiting.Reasons = withoutValues(agent.Waiting.Reasons)
	}
	return agent
}

// NewListing returns an agent in the form that the indexes hold.
func NewListing(record *store.Record, agent wire.Agent) (*search.Listing, error) {
	summary, err := json.Marshal(agent.Summary())
	terms := search.Terms(agent)
	if record.Private && record.RegisteredBy != "" {
		terms = append(terms, auth.RegistrantTerm(record.RegisteredBy))
		slices.Sort(terms)
	}
	return &search.Listing{Seq: record.Seq, Summary: summary, Terms: terms, Text: search.TextOf(agent), UpdatedAt: agent.UpdatedAt}, err
}
