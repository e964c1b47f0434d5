package gate

import (
	"context"
	"sync"
	"time"

	"github.com/agentdex-project/agentdex/auth"
)

const (
	lookupInterval = 100 * time.Millisecond
	lookupTimeout  = 5 * time.Second
)

// sharedLookups asks the database about any number of secrets with one query in each lookupInterval.
type sharedLookups struct {
	auth *auth.Authenticator
	// querying is held during a query. Meanwhile the next batch goes on filling.
	querying sync.Mutex

	mu   sync.Mutex
	next *batch
}

type batch struct {
	secrets []string
	// stored and err are set once done is closed.
	done   chan struct{}
	stored map[string]bool
	err    error
}

// isStored reports whether a secret is that of any token or session, valid or not.
func (s *sharedLookups) isStored(ctx context.Context, secret string) (bool, error) {
	if !auth.IsGenerated(secret) {
		return false, nil
	}
	b := s.join(secret)
	select {
	case <-b.done:
		return b.stored[secret], b.err
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (s *sharedLookups) join(secret string) *batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = &batch{done: make(chan struct{})}
		time.AfterFunc(lookupInterval, s.query)
	}
	s.next.secrets = append(s.next.secrets, secret)
	return s.next
}

func (s *sharedLookups) query() {
	s.querying.Lock()
	defer s.querying.Unlock()
	s.mu.Lock()
	b := s.next
	s.next = nil
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	b.stored, b.err = s.auth.StoredSecrets(ctx, b.secrets)
	close(b.done)
}
