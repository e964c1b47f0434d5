package store

import (
	"context"

	"github.com/agentdex-project/agentdex/agent"
)

// blockSQL selects the reason for which the host in an SQL expression is blocked, or the empty string.
func blockSQL(host string) string {
	return `CASE WHEN EXISTS (SELECT FROM blocks) THEN coalesce((SELECT reason FROM blocks WHERE domain = ANY (ARRAY (
			SELECT array_to_string(labels[i:], '.') FROM string_to_array(` + host + `, '.') labels, generate_subscripts(labels, 1) i)) LIMIT 1), '') ELSE '' END`
}

// rulesSQL selects the fields of agent.Rules for the host in an SQL expression.
func rulesSQL(host string) string {
	return blockSQL(host) + `,
		EXISTS (SELECT FROM proofs WHERE domain = ` + host + `),
		(SELECT key_set FROM trusted_keys WHERE domain = ` + host + `),
		EXISTS (SELECT FROM trusted_keys WHERE domain = ` + host + ` AND required)`
}

// wasRefusedSQL selects Address.HostWasRefused for the host in an SQL expression.
func wasRefusedSQL(host string) string {
	return `EXISTS (SELECT FROM agents other WHERE other.domain IN (` + host + `, 'www.' || ` + host + `, regexp_replace(` + host + `, '^www\.', ''))
		AND ` + isRefused + `)`
}

// isRefused is the condition of the index agents_refused.
const isRefused = `NOT other.private AND (other.suspension <> '' OR json_array_length(other.rejections) > 0)`

func addressFields(a *agent.Address) []any {
	return []any{&a.Rules.Block, &a.Rules.Proven, &a.Rules.TrustedKeys, &a.Rules.KeysRequired, &a.Delisted, &a.HasPublic, &a.HasPrivate, &a.HostWasRefused}
}

// Rules reads those for a host.
func (q queries) Rules(ctx context.Context, host string) (agent.Rules, error) {
	return one[agent.Rules](ctx, q, `SELECT `+rulesSQL("$1::text"), host)
}

// Lookup is what a registration needs to know of an address before it fetches.
type Lookup struct {
	// Address counts a URL as delisted where it is so without its query.
	agent.Address
	// HasSibling is set where a public agent is at the same URL with "www." added or taken away.
	HasSibling bool
	// Fence is for a fetch that begins now.
	Fence int64
}

var lookUp = `SELECT ` + rulesSQL("$1::text") + `,
	EXISTS (SELECT FROM delistings WHERE identity IN ($2, regexp_replace($2, '\?[^#]*', ''))),
	EXISTS (SELECT FROM agents WHERE identity = $2 AND NOT private),
	EXISTS (SELECT FROM agents WHERE identity = $2 AND private), ` + wasRefusedSQL("$1") + `,
	EXISTS (SELECT FROM agents WHERE identity = $3 AND NOT private),
	nextval('fences')`

// LookUp reads the state of a source's address.
func (q queries) LookUp(ctx context.Context, source agent.Source) (Lookup, error) {
	var found Lookup
	err := q.db.QueryRow(ctx, lookUp, source.Domain, source.Identity, source.SiblingIdentity()).
		Scan(append(addressFields(&found.Address), &found.HasSibling, &found.Fence)...)
	return found, err
}
