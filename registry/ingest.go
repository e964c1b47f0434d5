package registry

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/search"
	"github.com/agentdex-project/agentdex/store"
)

// arrival is something that has happened to one agent, with all of its network work done.
type arrival struct {
	// seq names a known agent. Where it is 0, newcomer describes a new one.
	seq      int64
	newcomer *registration
	what     agent.Happening
	// answer, where a card was fetched, sets the next poll.
	answer *crawler.Outcome
	// site is set where the agent may become public, which needs the site's lock.
	site string
}

// ingested is how one arrival ended.
type ingested struct {
	// record is nil where refusal is set.
	record  *store.Record
	refusal *fault.Error
	created bool
	// checked is set where the arrival's fetch was applied.
	checked bool
}

// errRegisteredMeanwhile asks for a registration to be prepared again, as that of a known agent.
var errRegisteredMeanwhile = fault.Errorf(fault.Conflict, "someone else is registering this card; try again")

// ingest applies a batch of arrivals and commits them together. One that is refused holds up no other.
func (r *Registry) ingest(ctx context.Context, caller auth.Caller, batch ...arrival) ([]ingested, error) {
	results := make([]ingested, len(batch))
	err := r.transact(ctx, caller, func(tx *txn) error {
		known, err := tx.lock(ctx, batch)
		if err != nil {
			return err
		}
		for i, arrival := range batch {
			results[i], err = tx.take(ctx, arrival, known[arrival.seq])
			if refusal, isRefusal := errors.AsType[*fault.Error](err); isRefusal {
				results[i] = ingested{refusal: refusal}
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.checked && !result.created {
			r.config.OnCheck(result.record.Crawl.Recent.Latest().Outcome, result.record.Private)
		}
	}
	return results, nil
}

// ingestOne is ingest for a single arrival, whose refusal is the error.
func (r *Registry) ingestOne(ctx context.Context, caller auth.Caller, one arrival) (ingested, error) {
	results, err := r.ingest(ctx, caller, one)
	if err != nil {
		return ingested{}, err
	}
	if refusal := results[0].refusal; refusal != nil {
		return ingested{}, refusal
	}
	return results[0], nil
}

// ingestOwn is ingestOne for background work, to which an agent that was deleted meanwhile is no error.
func (r *Registry) ingestOwn(ctx context.Context, one arrival) error {
	if _, err := r.ingestOne(ctx, auth.System, one); !errors.Is(err, agent.ErrNoAgent) {
		return err
	}
	return nil
}

// lock takes a batch's locks in the one order that all writers keep: sites, then agents.
func (tx *txn) lock(ctx context.Context, batch []arrival) (map[int64]*store.Record, error) {
	var (
		sites []string
		seqs  []int64
	)
	for _, arrival := range batch {
		if arrival.site != "" {
			sites = append(sites, arrival.site)
		}
		if arrival.seq != 0 {
			seqs = append(seqs, arrival.seq)
		}
	}
	slices.Sort(sites)
	for _, site := range slices.Compact(sites) {
		if err := tx.LockSite(ctx, site); err != nil {
			return nil, err
		}
	}
	known := map[int64]*store.Record{}
	if seqs == nil {
		return known, nil
	}
	records, err := tx.Records(ctx, store.BySeq(seqs...), store.WithoutBytes)
	for _, record := range records {
		known[record.Seq] = record
	}
	return known, err
}

// take applies one arrival. record is nil for a new agent, and for one that has been deleted.
func (tx *txn) take(ctx context.Context, arrival arrival, record *store.Record) (result ingested, err error) {
	if arrival.newcomer != nil {
		if record, err = tx.blankRecord(ctx, arrival.newcomer); err != nil {
			return result, err
		}
	} else if record == nil {
		return result, agent.ErrNoAgent
	}
	next, events, err := agent.Apply(record.Agent, arrival.what, tx.registry.policy, store.Now())
	if err != nil {
		return result, err
	}
	if arrival.newcomer != nil {
		if err := tx.checkRoom(ctx, arrival.newcomer, next); err != nil {
			return result, err
		}
	}
	result = ingested{record: record, created: arrival.newcomer != nil, checked: next.Crawl.Fence != record.Crawl.Fence}
	tx.registry.schedule(&next, record.Agent, arrival.answer)
	return result, tx.save(record, next, events)
}

// apply is take for a record that the transaction has locked itself.
func (tx *txn) apply(ctx context.Context, record *store.Record, what agent.Happening) error {
	_, err := tx.take(ctx, arrival{what: what}, record)
	return err
}

// blankRecord returns what a new agent starts from. It needs the site's lock.
func (tx *txn) blankRecord(ctx context.Context, newcomer *registration) (*store.Record, error) {
	if err := tx.Flush(ctx); err != nil {
		return nil, err
	}
	found, known, err := lookUp(ctx, tx, newcomer.source, newcomer.what)
	if err != nil {
		return nil, err
	}
	if known != nil {
		return nil, errRegisteredMeanwhile
	}
	seq, err := tx.NextSeq(ctx)
	// The id is unguessable, since knowing it is enough to ask for the agent's status.
	return &store.Record{Agent: agent.Agent{Seq: seq, ID: strings.ToLower(rand.Text()[:20]), Source: newcomer.source, Address: found.Address}}, err
}

// schedule sets the next poll after a fetch, and brings it forward for an agent that has just been listed.
func (r *Registry) schedule(next *agent.Agent, last agent.Agent, answer *crawler.Outcome) {
	crawl := &next.Crawl
	if answer != nil && crawl.Fence != last.Crawl.Fence {
		outcome := *answer
		outcome.Failures = crawl.Failures
		outcome.Unlisted = next.Status != wire.Listed
		outcome.First = last.Shown() == nil
		crawl.NextAt = crawl.CheckedAt.Add(r.config.Poll.NextPoll(outcome))
	} else if next.Status == wire.Listed && last.Status != wire.Listed {
		outcome := crawler.Outcome{Header: http.Header{"Cache-Control": {crawl.Lifetime}}, Failures: crawl.Failures}
		if due := crawl.CheckedAt.Add(r.config.Poll.NextPoll(outcome)); due.Before(crawl.NextAt) {
			crawl.NextAt = due
		}
	}
}

// save writes an agent with its events, its listing and its next probe.
func (tx *txn) save(record *store.Record, next agent.Agent, events []agent.Event) (err error) {
	for _, event := range events {
		tx.audit(event.Action, next.ID, event.Detail, event.Reason)
	}
	var listing *search.Listing
	if next.Status == wire.Listed && !next.Deleted {
		if listing, err = NewListing(next); err != nil {
			return err
		}
	}
	wasListed, now := record.Status == wire.Listed, store.Now()
	// How long the keys that the verdict rests on stay fresh is not known here, so the first wait is the shortest.
	tx.Save(record, next, listing, now.Add(tx.registry.config.Poll.NextKeyCheck(0, true)))
	if listing != nil && (!wasListed || probedAt(next).Before(*next.Accepted.AcceptedAt)) {
		tx.ScheduleProbe(next.Seq, next.EndpointServer(), now)
	}
	return nil
}

// NewListing returns a listed agent in the form that the indexes hold.
func NewListing(a agent.Agent) (*search.Listing, error) {
	described := a.Describe()
	summary, err := json.Marshal(described.Summary())
	terms := search.Terms(described)
	if a.Private && a.RegisteredBy != "" {
		terms = append(terms, auth.RegistrantTerm(a.RegisteredBy))
		slices.Sort(terms)
	}
	return &search.Listing{Seq: a.Seq, Summary: summary, Terms: terms, Text: search.TextOf(described), UpdatedAt: described.UpdatedAt}, err
}
