package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/probe"
	"github.com/agentdex-project/agentdex/store"
)

// probe calls an agent's preferred endpoint harmlessly, and records how it answered.
func (r *Registry) probe(ctx context.Context, job store.ProbeJob) error {
	probed, err := r.store.Record(ctx, store.BySeq(job.Seq), store.ToShow)
	if err != nil {
		return ignoreMissing(err)
	}
	var result *card.Probe
	next := crawler.Outcome{Idle: true, First: probed.Probe == nil}
	if r.onShow(probed) {
		described := probed.Accepted.Reading.Card
		result = new(probe.Endpoint(ctx, r.egress, described.Interfaces[0], described.Auth, probed.PrivateNetwork))
		result.At = store.Now()
		if result.Health == card.HealthUnreachable && r.inOutage(ctx) {
			result, next.Idle = nil, false
		}
	}
	return ignoreMissing(r.transact(ctx, system, func(tx *txn) error {
		record, err := tx.Lock(ctx, store.BySeq(job.Seq))
		if err != nil {
			return err
		}
		// A newer version has scheduled its own probe, and a newer probe its successor.
		if record.Shown().Number != probed.Shown().Number || !probedAt(record).Equal(probedAt(probed)) || r.onShow(record) != r.onShow(probed) {
			return nil
		}
		if result != nil {
			record.Probe = result
			if err := tx.save(record); err != nil {
				return err
			}
		}
		tx.ScheduleProbe(job.Seq, job.Host, store.Now().Add(r.config.Poll.NextPoll(next)))
		return nil
	}))
}

func probedAt(record *store.Record) time.Time {
	if record.Probe == nil {
		return time.Time{}
	}
	return record.Probe.At
}
