package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/probe"
	"github.com/agentdex-project/agentdex/store"
)

// probeSubject is what a probe is of. A result is for an agent that is still the same in all of it.
type probeSubject struct {
	version  int
	probedAt time.Time
	listed   bool
}

func subjectOf(record *store.Record) probeSubject {
	return probeSubject{version: record.Shown().Number, probedAt: probedAt(record.Agent).UTC(), listed: record.Status == wire.Listed}
}

// probePlan is all that a probe keeps of an agent while it waits for the endpoint.
type probePlan struct {
	probeSubject
	endpoint card.Interface
	auth     card.Auth
	private  bool
}

func (r *Registry) planProbe(ctx context.Context, seq int64) (probePlan, error) {
	if err := r.reserve(ctx, seq, 0); err != nil {
		return probePlan{}, err
	}
	defer crawler.Release(ctx)
	record, err := r.store.Record(ctx, store.BySeq(seq), store.WithoutBytes)
	if err != nil {
		return probePlan{}, err
	}
	plan := probePlan{probeSubject: subjectOf(record), private: record.PrivateNetwork}
	if plan.listed {
		described := record.Accepted.Reading.Card
		plan.endpoint, plan.auth = described.Interfaces[0], described.Auth
	}
	return plan, nil
}

// probe calls an agent's preferred endpoint harmlessly, and records how it answered.
func (r *Registry) probe(ctx context.Context, job store.ProbeJob) error {
	plan, err := r.planProbe(ctx, job.Seq)
	if err != nil {
		return ignoreStale(err)
	}
	var result *wire.Probe
	next := crawler.Outcome{Unlisted: true, First: plan.probedAt.IsZero()}
	if plan.listed {
		result = new(probe.Endpoint(ctx, r.egress, plan.endpoint, plan.auth, plan.private))
		result.At = store.Now()
		if result.Health == wire.HealthUnreachable && r.inOutage(ctx) {
			result, next.Unlisted = nil, false
		}
	}
	if err := r.reserve(ctx, job.Seq, 0); err != nil {
		return err
	}
	return ignoreStale(r.transact(ctx, auth.System, func(tx *txn) error {
		record, err := tx.Lock(ctx, store.BySeq(job.Seq))
		if err != nil {
			return err
		}
		// A newer version has scheduled its own probe, and a newer probe its successor.
		if subjectOf(record) != plan.probeSubject {
			return nil
		}
		if result != nil {
			if err := tx.apply(ctx, record, agent.Probed(*result)); err != nil {
				return err
			}
		}
		tx.ScheduleProbe(job.Seq, job.Host, store.Now().Add(r.config.Poll.NextPoll(next)))
		return nil
	}))
}

func probedAt(a agent.Agent) time.Time {
	if a.Probe == nil {
		return time.Time{}
	}
	return a.Probe.At
}
