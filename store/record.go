package store

import (
	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/search"
)

// Record is an agent as it is stored.
type Record struct {
	agent.Agent
	// listing is what the indexes hold of it. Only a locked record has it.
	listing *search.Listing
}

// Each list of columns is in the order of the fields below it, which serve for reading and writing alike.

var agentColumns = []string{
	"seq", "id", "identity", "source_kind", "card_url", "entry", "domain", "site", "credentials", "private_network",
	"catalog", "dropped", "identifier", "queries",
	"status", "reason", "queued", "pending_since", "revision", "last_change", "accepted_version", "candidate_version", "last_version",
	"suspension", "rejections", "rejected_for", "gone", "featured", "curator_tags", "curator_note",
	"private", "groups", "registered_by", "probe", "created_at",
}

func agentFields(a *agent.Agent, numbers *versionNumbers) []any {
	return []any{
		&a.Seq, &a.ID, &a.Identity, (*string)(&a.Kind), &a.URL, &a.Entry, &a.Domain, &a.Site, &a.Credentials, &a.PrivateNetwork,
		&a.Manifest, &a.Dropped, &a.Identifier, &a.Queries,
		(*string)(&a.Status), &a.StatusReason, &a.Queued, &a.PendingSince, &a.Revision, &a.LastChange, &numbers.accepted, &numbers.candidate, &a.LastVersion,
		&a.Suspension, &a.Rejections, &a.RejectedFor, &a.Gone, &a.Featured, &a.CuratorTags, &a.CuratorNote,
		&a.Private, &a.Groups, &a.RegisteredBy, &a.Probe, &a.CreatedAt,
	}
}

// versionNumbers are 0 where an agent has no such version.
type versionNumbers struct{ accepted, candidate int }

func numbersOf(a agent.Agent) (numbers versionNumbers) {
	if a.Accepted != nil {
		numbers.accepted = a.Accepted.Number
	}
	if a.Candidate != nil {
		numbers.candidate = a.Candidate.Number
	}
	return numbers
}

var crawlColumns = []string{
	"next_at", "fence", "checked_at", "good_at", "newer_tried_at", "settled_revision", "failures", "failing_for", "no_answer", "refused",
	"live_sha256", "etag", "last_modified", "lifetime", "churn", "key_sets", "problem", "recent",
}

func crawlFields(c *agent.Crawl) []any {
	return []any{
		&c.NextAt, &c.Fence, &c.CheckedAt, &c.GoodAt, &c.NewerTriedAt, &c.SettledByReader, &c.Failures, &c.FailingFor, &c.NoAnswer, &c.Refused,
		&c.SHA256, &c.ETag, &c.LastModified, &c.Lifetime, &c.Churn, &c.KeySets, &c.Problem, (*[]byte)(&c.Recent),
	}
}

var versionColumns = []string{
	"number", "sha256", "content_hash", "latest_sha256", "url", "final_host", "state", "reasons", "decision", "minor", "seen_at", "accepted_at",
	"revision", "reading", "proven", "key_sets", "keys_lost_at",
}

func versionFields(v *agent.Version) []any {
	return []any{
		&v.Number, &v.SHA256, &v.ContentHash, &v.LatestSHA256, &v.URL, &v.FinalHost, (*string)(&v.State), &v.Reasons, &v.Decision, &v.Minor, &v.SeenAt, &v.AcceptedAt,
		&v.ReaderRevision, &v.Reading, &v.Proven, &v.KeySets, &v.KeysLostAt,
	}
}
