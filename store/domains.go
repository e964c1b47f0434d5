package store

import (
	"context"

	"github.com/agentdex-project/agentdex/client/wire"
)

// PutBlock blocks a domain, or changes the reason.
func (q queries) PutBlock(ctx context.Context, domain, reason string) error {
	return q.exec(ctx, `INSERT INTO blocks (domain, reason) VALUES ($1, $2) ON CONFLICT (domain) DO UPDATE SET reason = $2`, domain, reason)
}

// DeleteBlock lifts a block, or gives ErrNotFound.
func (q queries) DeleteBlock(ctx context.Context, domain string) error {
	return q.execOne(ctx, `DELETE FROM blocks WHERE domain = $1`, domain)
}

// Block reads a domain's own block, or gives ErrNotFound.
func (q queries) Block(ctx context.Context, domain string) (wire.Block, error) {
	return one[wire.Block](ctx, q, `SELECT domain, reason, created_at FROM blocks WHERE domain = $1`, domain)
}

// Blocks reads up to limit blocks, in order of their domains, after one of those.
func (q queries) Blocks(ctx context.Context, after string, limit int) ([]wire.Block, error) {
	return all[wire.Block](ctx, q, `SELECT domain, reason, created_at FROM blocks WHERE domain > $1 ORDER BY domain LIMIT $2`, after, limit)
}

// PutTrustedKeys sets or replaces a host's trusted keys.
func (q queries) PutTrustedKeys(ctx context.Context, keys wire.TrustedKeys) error {
	return q.exec(ctx, upsert("trusted_keys", []string{"domain", "key_set", "required"}), keys.Domain, []byte(keys.KeySet), keys.Required)
}

// DeleteTrustedKeys withdraws a host's trusted keys, or gives ErrNotFound.
func (q queries) DeleteTrustedKeys(ctx context.Context, domain string) error {
	return q.execOne(ctx, `DELETE FROM trusted_keys WHERE domain = $1`, domain)
}

// TrustedKeysPage reads the trusted keys of up to limit hosts, in their order, after one of them.
// It reports whether more follow.
func (q queries) TrustedKeysPage(ctx context.Context, after string, limit int) (page []wire.TrustedKeys, more bool, err error) {
	page, err = all[wire.TrustedKeys](ctx, q, `SELECT domain, key_set, required FROM (SELECT *, `+sumOfEarlier("octet_length(key_set)", "domain")+` AS earlier
		FROM trusted_keys WHERE domain > $1 ORDER BY domain LIMIT $2) sized WHERE earlier < $3 ORDER BY domain`, after, limit, PageBytes)
	if err != nil || len(page) == 0 {
		return page, false, err
	}
	more, err = scalar[bool](ctx, q, `SELECT EXISTS (SELECT FROM trusted_keys WHERE domain > $1)`, page[len(page)-1].Domain)
	return page, more, err
}
