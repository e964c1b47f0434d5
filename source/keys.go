package source

import (
	"context"
	"maps"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/verify"
)

// KnownKeys holds, by URL, what hosts have just answered. These key sets are not asked for again.
type KnownKeys map[string]KeyAnswer

// KeyAnswer is how one fetch of a key set ended.
type KeyAnswer struct {
	Set verify.KeySet
	// Err is why the set is unreachable, and Lapsed is set once it has been for too long.
	Err    error
	Lapsed bool
}

// keySource answers from the known keys, and otherwise from the cache.
type keySource struct {
	known KnownKeys
	cache verify.KeySource
}

func (s keySource) KeySet(ctx context.Context, url string, refresh bool) (verify.KeySet, error) {
	if answer, ok := s.known[url]; ok {
		return answer.Set, answer.Err
	}
	return s.cache.KeySet(ctx, url, refresh)
}

// confirmKeyChanges adds to known each key set whose cached copy differs from what an agent's verdicts rest on.
// It asks the host, since this process's copy may be the older one.
func (c *Cards) confirmKeyChanges(ctx context.Context, a agent.Agent, known KnownKeys) KnownKeys {
	confirmed := KnownKeys{}
	maps.Copy(confirmed, known)
	for address, fingerprint := range a.KeySets() {
		if _, ok := known[address]; ok || fingerprint == "" {
			continue
		}
		cached, err := c.Inspector.Keys.Source(a.PrivateNetwork).KeySet(ctx, address, false)
		if err == nil && cached.Fingerprint != fingerprint {
			fetched, err := c.Inspector.Keys.Recheck(ctx, address, a.PrivateNetwork)
			confirmed[address] = KeyAnswer{Set: fetched.KeySet, Err: err}
		}
	}
	return confirmed
}

// onlyOutOfReach reports whether all that has changed between two verdicts' key sets is that one has become
// unreachable, and not for long.
func (k KnownKeys) onlyOutOfReach(before, after map[string]string) bool {
	lost := false
	for address, was := range before {
		is, consulted := after[address]
		if was == "" || !consulted || is == was {
			continue
		}
		if is != "" || k[address].Lapsed {
			return false
		}
		lost = true
	}
	return lost
}
