package store

import (
	"context"

	"github.com/agentdex-project/agentdex/client/wire"
)

// DomainRules is what curators, operators and owners have laid down for a host.
type DomainRules struct {
	// Block is the reason for which the host, or a parent of it, is blocked; "" where it is not.
	Block    string
	Verified bool
	// TrustedKeys is a key set, or nil.
	TrustedKeys  []byte
	KeysRequired bool
}

func (d *DomainRules) fields() []any {
	return []any{&d.Block, &d.Verified, &d.TrustedKeys, &d.KeysRequired}
}

// blockSQL selects the reason for which the host in an SQL expression is blocked, or the empty string.
func blockSQL(host string) string {
	return `CASE WHEN EXISTS (SELECT FROM blocks) THEN coalesce((SELECT reason FROM blocks WHERE domain = ANY (ARRAY (
			SELECT array_to_string(labels[i:], '.') FROM string_to_array(` + host + `, '.') labels, generate_subscripts(labels, 1) i)) LIMIT 1), '') ELSE '' END`
}

func isBlocked(host string) string { return `(` + blockSQL(host) + ` <> '')` }

// domainRulesSQL selects the fields of DomainRules for the host in an SQL expression.
func domainRulesSQL(host string) string {
	return blockSQL(host) + `,
		EXISTS (SELECT FROM proofs WHERE domain = ` + host + `),
		(SELECT key_set FROM trusted_keys WHERE domain = ` + host + `),
		EXISTS (SELECT FROM trusted_keys WHERE domain = ` + host + ` AND required)`
}

// DomainRules reads the rules for a host.
func (q queries) DomainRules(ctx context.Context, host string) (DomainRules, error) {
	return one[DomainRules](ctx, q, `SELECT `+domainRulesSQL("$1::text"), host)
}

// Admission is what decides whether a card URL may become a new agent.
type Admission struct {
	Rules DomainRules
	// Delisted is set where the owner has delisted the URL, with its query or without.
	Delisted bool
	// Public and Private say whether agents of each kind are at the URL already.
	Public, Private bool
	// Ticket orders a fetch that begins now.
	Ticket int64
}

// Admission reads the state of a card URL.
func (q queries) Admission(ctx context.Context, host, identity string) (Admission, error) {
	var a Admission
	err := q.db.QueryRow(ctx, `SELECT `+domainRulesSQL("$1::text")+`,
			EXISTS (SELECT FROM delistings WHERE identity IN ($2, split_part($2, '?', 1))),
			EXISTS (SELECT FROM agents WHERE identity = $2 AND NOT private),
			EXISTS (SELECT FROM agents WHERE identity = $2 AND private),
			nextval('tickets')`, host, identity).
		Scan(append(a.Rules.fields(), &a.Delisted, &a.Public, &a.Private, &a.Ticket)...)
	return a, err
}

// SetDelisted records or lifts an owner's delisting of a card URL.
func (q queries) SetDelisted(ctx context.Context, identity string, delisted bool) error {
	if delisted {
		return q.exec(ctx, `INSERT INTO delistings VALUES ($1) ON CONFLICT DO NOTHING`, identity)
	}
	return q.exec(ctx, `DELETE FROM delistings WHERE identity = $1`, identity)
}

// PutBlock blocks a domain, or changes the reason.
func (q queries) PutBlock(ctx context.Context, domain, reason string) error {
	return q.exec(ctx, `INSERT INTO blocks (domain, reason) VALUES ($1, $2) ON CONFLICT (domain) DO UPDATE SET reason = $2`, domain, reason)
}

// DeleteBlock lifts a block, or gives ErrNotFound.
func (q queries) DeleteBlock(ctx context.Context, domain string) error {
	return q.execOne(ctx, `DELETE FROM blocks WHERE domain = $1`, domain)
}

// Blocks reads up to limit blocks, in order of their domains, after one of those.
func (q queries) Blocks(ctx context.Context, after string, limit int) ([]wire.Block, error) {
	return all[wire.Block](ctx, q, `SELECT domain, reason, created_at FROM blocks WHERE domain > $1 ORDER BY domain LIMIT $2`, after, limit)
}

// TrustedKeys is the key set that the operator trusts for one host.
type TrustedKeys struct {
	Domain   string
	KeySet   []byte
	Required bool
}

// PutTrustedKeys sets or replaces a host's trusted keys.
func (q queries) PutTrustedKeys(ctx context.Context, keys TrustedKeys) error {
	return q.exec(ctx, upsert("trusted_keys", []string{"domain", "key_set", "required"}), keys.Domain, keys.KeySet, keys.Required)
}

// DeleteTrustedKeys withdraws a host's trusted keys, or gives ErrNotFound.
func (q queries) DeleteTrustedKeys(ctx context.Context, domain string) error {
	return q.execOne(ctx, `DELETE FROM trusted_keys WHERE domain = $1`, domain)
}

// TrustedKeysPage reads the trusted keys of up to limit hosts, in their order, after one of them.
// It reports whether more follow.
func (q queries) TrustedKeysPage(ctx context.Context, after string, limit int) (page []TrustedKeys, more bool, err error) {
	page, err = all[TrustedKeys](ctx, q, `SELECT domain, key_set, required FROM (SELECT *, `+sumOfEarlier("octet_length(key_set)", "domain")+` AS earlier
		FROM trusted_keys WHERE domain > $1 ORDER BY domain LIMIT $2) sized WHERE earlier < $3 ORDER BY domain`, after, limit, PageBytes)
	if err != nil || len(page) == 0 {
		return page, false, err
	}
	more, err = scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM trusted_keys WHERE domain > $1)`, page[len(page)-1].Domain)
	return page, more, err
}
