package registry

import (
	"context"
	"maps"

	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/verify"
)

// knownKeys holds, by URL, what hosts have just answered. These key sets are not asked for again.
type knownKeys map[string]keyAnswer

type keyAnswer struct {
	set verify.KeySet
	// err is why the set is unreachable, and lapsed is set once it has been for keyGrace.
	err    error
	lapsed bool
}

// keySource answers from the known keys, and otherwise from the cache.
type keySource struct {
	known knownKeys
	cache verify.KeySource
}

func (s keySource) KeySet(ctx context.Context, url string, refresh bool) (verify.KeySet, error) {
	if answer, ok := s.known[url]; ok {
		return answer.set, answer.err
	}
	return s.cache.KeySet(ctx, url, refresh)
}

// confirmKeyChanges adds to known each key set whose cached copy differs from what a record's verdicts rest on.
// It asks the host, since this process's copy may be the older one.
func (r *Registry) confirmKeyChanges(ctx context.Context, record *store.Record, known knownKeys) knownKeys {
	confirmed := knownKeys{}
	maps.Copy(confirmed, known)
	for address, fingerprint := range keySetsOf(record) {
		if _, ok := known[address]; ok || fingerprint == "" {
			continue
		}
		cached, err := r.inspector.Keys.Source(record.PrivateNetwork).KeySet(ctx, address, false)
		if err == nil && cached.Fingerprint != fingerprint {
			fetched, err := r.inspector.Keys.Recheck(ctx, address, record.PrivateNetwork)
			confirmed[address] = keyAnswer{set: fetched.KeySet, err: err}
		}
	}
	return confirmed
}

// onlyOutOfReach reports whether all that has changed between two verdicts' key sets is that one has become
// unreachable, and not for long.
func (k knownKeys) onlyOutOfReach(before, after map[string]string) bool {
	lost := false
	for address, was := range before {
		is, consulted := after[address]
		if was == "" || !consulted || is == was {
			continue
		}
		if is != "" || k[address].lapsed {
			return false
		}
		lost = true
	}
	return lost
}

// keySetsOf joins the key sets of the accepted and the waiting version.
func keySetsOf(record *store.Record) map[string]string {
	keySets := map[string]string{}
	for _, version := range heldVersions(record) {
		maps.Copy(keySets, version.KeySets)
	}
	return keySets
}
