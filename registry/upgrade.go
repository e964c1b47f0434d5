package registry

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler/inspect"
	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/verify"
)

// upgradedSetting is set once a database has been through Upgrade.
const upgradedSetting = "secrets-masked"

// Upgrade corrects what an earlier release derived and must not be shown or relied on even until the next poll:
// unmasked secrets, and sites. Every process calls it before it serves or crawls. It makes no request, has
// work to do once in a database's life, and can be interrupted or run by several processes at once.
func (r *Registry) Upgrade(ctx context.Context) error {
	if done, err := r.store.Setting(ctx, upgradedSetting); done != nil || err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{r.store.CorrectSites, r.maskStoredAgents, r.store.MaskAudit, r.store.ForgetSecretDelistings} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("upgrade what an earlier release stored: %w", err)
		}
	}
	_, err := r.store.PutSetting(ctx, upgradedSetting, []byte("true"))
	return err
}

func (r *Registry) maskStoredAgents(ctx context.Context) error {
	versionsBySeq := map[int64][]int{}
	announce := sync.OnceFunc(func() { r.log.Info("checking the cards that an earlier release stored for secrets; this happens once") })
	err := r.store.EachOldVersion(ctx, func(version store.OldVersion) {
		announce()
		if showsSecret(version) {
			versionsBySeq[version.Seq] = append(versionsBySeq[version.Seq], version.Number)
		}
	})
	if err != nil {
		return err
	}
	for seq, numbers := range versionsBySeq {
		if err := ignoreMissing(r.maskStoredAgent(ctx, seq, numbers)); err != nil {
			return err
		}
	}
	return nil
}

func showsSecret(version store.OldVersion) bool {
	if card.AddressHoldsSecret(version.URL) || card.AddressHoldsSecret(version.CardURL) || !slices.Equal(maskEach(version.Queries), version.Queries) {
		return true
	}
	document, err := card.ParseStored(version.Body)
	return err == nil && document.HoldsSecret()
}

func (r *Registry) maskStoredAgent(ctx context.Context, seq int64, numbers []int) error {
	for _, number := range numbers {
		if err := ignoreMissing(r.store.RewriteOldVersion(ctx, seq, number, readMasked)); err != nil {
			return err
		}
	}
	return r.transact(ctx, system, func(tx *txn) error {
		record, err := tx.Lock(ctx, store.BySeq(seq))
		if err != nil {
			return err
		}
		if waitsForSecret(record) {
			record.Waiting.Reasons = r.reviewReasons(record, record.Waiting)
		}
		r.log.Warn("an agent's card or address holds what looks like a secret, which has been on show; its owner should revoke it. It is masked now, except in the current card's own bytes",
			"agent", record.ID, "domain", record.Domain)
		return tx.save(record)
	})
}

// readMasked reads a stored version again, under the verdict and with the endpoints that it had.
func readMasked(version *store.Version) {
	document, parseErr := card.ParseStored(version.Body)
	cardURL, urlErr := url.Parse(version.URL)
	if parseErr != nil || urlErr != nil {
		return // both were parsed before they were stored
	}
	old := version.Reading
	place := inspect.Place{URL: cardURL, AllowsPrivate: old.Card.HasEndpointOn}
	// What a signature once left out stays out.
	verdict := verify.Result{Signature: *cmp.Or(version.Proven, &old.Signature), Findings: signatureFindings(old)}
	version.Reading = place.Read(document, verdict)
	if version.Reading.Signature.Status != old.Signature.Status {
		version.Reading.Signature = old.Signature.Masked()
	}
	for i, reason := range version.Reasons {
		version.Reasons[i].Message = card.Mask(reason.Message)
	}
}
