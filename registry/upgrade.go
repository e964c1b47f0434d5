package registry

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/source"
	"github.com/agentdex-project/agentdex/store"
)

const (
	// maskedSetting is set once the secrets that an earlier release showed have been masked.
	maskedSetting = "secrets-masked"
	upgradeBatch  = 1000
)

// Upgrade completes what an earlier release stored, where that cannot wait for the next poll. Every process calls it before
// it serves or crawls. It makes no request, has work to do once, and can be interrupted or run by several processes at once.
func (r *Registry) Upgrade(ctx context.Context) error {
	for _, step := range []func(context.Context) error{r.upgradeAgents, r.maskSecrets} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("upgrade what an earlier release stored: %w", err)
		}
	}
	return nil
}

// upgradeAgents gives agents their status, their rejections, and their source as it is written today.
func (r *Registry) upgradeAgents(ctx context.Context) error {
	for {
		agents, err := r.store.AgentsToUpgrade(ctx, upgradeBatch)
		if err != nil || len(agents) == 0 {
			return err
		}
		for _, seq := range agents {
			if err := ignoreStale(r.transact(ctx, auth.System, func(tx *txn) error { return tx.upgradeAgent(ctx, seq) })); err != nil {
				return err
			}
		}
	}
}

func (tx *txn) upgradeAgent(ctx context.Context, seq int64) error {
	if err := tx.LockEverySite(ctx); err != nil {
		return err
	}
	record, err := tx.Lock(ctx, store.BySeq(seq))
	if err != nil || record.Revision > 0 {
		return err
	}
	upgraded := agent.Upgraded{Source: respelt(record.Source)}
	found, err := tx.LookUp(ctx, upgraded.Source)
	if err != nil {
		return err
	}
	// Two agents that have become one address both stay, each with its id, until a curator deletes one.
	if (found.HasPublic && !record.Private) || (found.Delisted && !record.Delisted) {
		upgraded.Source.Identity = record.Identity
	}
	if upgraded.Rejections, err = tx.oldRejections(ctx, record.Agent); err != nil {
		return err
	}
	if record.Candidate != nil {
		upgraded.Readings = map[int]card.Reading{}
		for _, held := range record.Versions() {
			version, err := tx.readOffline(ctx, seq, held.Number)
			if err != nil {
				return err
			}
			upgraded.Readings[held.Number] = version.Reading
		}
	}
	return tx.apply(ctx, record, upgraded)
}

// oldRejections judges each rejected version against the one that was accepted at the time.
func (tx *txn) oldRejections(ctx context.Context, a agent.Agent) (rejections []agent.Rejection, err error) {
	history, err := tx.History(ctx, a.Seq, false)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.Backward(history) {
		if entry.State != agent.VersionRejected {
			continue
		}
		version, err := tx.readOffline(ctx, a.Seq, entry.Number)
		if err != nil {
			return nil, err
		}
		then := agent.Agent{Source: a.Source}
		if entry.Baseline > 0 {
			if then.Accepted, err = tx.readOffline(ctx, a.Seq, entry.Baseline); err != nil {
				return nil, err
			}
		}
		rejections = append(rejections, then.RejectionOf(version, version.Decision, version.SeenAt))
	}
	return rejections, nil
}

func (tx *txn) readOffline(ctx context.Context, seq int64, number int) (*agent.Version, error) {
	version, err := tx.Version(ctx, seq, number)
	if err == nil {
		version.Reading = source.ReadOffline(version)
	}
	return version, err
}

// respelt returns a stored source with today's identity, and with an inline card's identifier out of its URL.
func respelt(stored agent.Source) agent.Source {
	target, err := card.ParseStoredTarget(stored.URL)
	if err != nil {
		return stored
	}
	stored.Identity = target.Identity()
	if entry := card.EntryOf(stored.CardURL()); entry != "" {
		stored.Kind = agent.Inline
		stored.Entry = entry
		stored.URL, _, _ = strings.Cut(stored.URL, "#")
		stored.Identity = agent.SourceInside(target, entry).Identity
	}
	return stored
}

func (r *Registry) maskSecrets(ctx context.Context) error {
	if done, err := r.store.Setting(ctx, maskedSetting); done != nil || err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{r.store.CorrectSites, r.maskStoredAgents, r.store.MaskAudit, r.store.ForgetSecretDelistings} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	_, err := r.store.PutSetting(ctx, maskedSetting, []byte("true"))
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
		if err := ignoreStale(r.maskStoredAgent(ctx, seq, numbers)); err != nil {
			return err
		}
	}
	return nil
}

func showsSecret(version store.OldVersion) bool {
	if card.AddressHoldsSecret(version.URL) || card.AddressHoldsSecret(version.CardURL) || !slices.Equal(agent.MaskEach(version.Queries), version.Queries) {
		return true
	}
	document, err := card.ParseStored(version.Body)
	return err == nil && document.HoldsSecret()
}

func (r *Registry) maskStoredAgent(ctx context.Context, seq int64, numbers []int) error {
	for _, number := range numbers {
		if err := ignoreStale(r.maskStoredVersion(ctx, seq, number)); err != nil {
			return err
		}
	}
	return r.transact(ctx, auth.System, func(tx *txn) error {
		record, err := tx.Lock(ctx, store.BySeq(seq))
		if err != nil {
			return err
		}
		r.log.Warn("an agent's card or address holds what looks like a secret, which others could read; its owner should revoke it. It is masked now, except in the current card's own bytes",
			"agent", record.ID, "domain", record.Domain)
		return tx.apply(ctx, record, agent.Upgraded{Source: record.Source})
	})
}

func (r *Registry) maskStoredVersion(ctx context.Context, seq int64, number int) error {
	version, err := r.store.Version(ctx, seq, number)
	if err != nil {
		return err
	}
	version.Reading = source.ReadOffline(version)
	for i, reason := range version.Reasons {
		version.Reasons[i].Message = card.Mask(reason.Message)
	}
	return r.store.RewriteOldVersion(ctx, seq, version)
}
