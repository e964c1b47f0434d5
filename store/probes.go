package store

import (
	"context"
	"time"
)

// ProbeJob names an agent whose endpoint is due for a probe.
type ProbeJob struct {
	Seq  int64
	Host string
}

// ScheduleProbe sets when an agent's endpoint, on this host, is probed next.
func (tx *Tx) ScheduleProbe(seq int64, host string, at time.Time) {
	tx.writes.Queue(upsert("probes", []string{"agent", "host", "next_at"}), seq, host, at)
}

// LeaseProbes takes the probes that are most overdue.
func (s *Store) LeaseProbes(ctx context.Context, lease Lease) ([]ProbeJob, error) {
	return all[ProbeJob](ctx, s.queries, `UPDATE probes SET next_at = now() + $2 WHERE agent = `+due("probes", "agent", "host")+`
		RETURNING agent, host`, lease.args()...)
}
