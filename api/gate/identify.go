package gate

import (
	"context"
	"crypto/sha256"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// guessInterval is the time between two tries at a short admin token, from an address that has failed too often.
const guessInterval = 20 * time.Millisecond

// claim is a secret that a request shows.
type claim struct {
	secret    string
	isSession bool
}

// claimKey stands for a claim in memory, where its secret should not stay.
type claimKey struct {
	hash      [sha256.Size]byte
	isSession bool
}

func (c claim) key() claimKey { return claimKey{sha256.Sum256([]byte(c.secret)), c.isSession} }

// tries limits the wrong secrets from one address.
type tries struct {
	failures *rate.Limiter
	// guessing is held for one guessInterval at a time, in order of arrival.
	guessing chan struct{}
}

// IdentifyToken returns the caller that a bearer token stands for, and the anonymous one for "".
func (g *Gate) IdentifyToken(ctx context.Context, peer string, header http.Header, token string) (auth.Caller, error) {
	g.warnOfUntrustedProxy(peer, header)
	if token == "" {
		return auth.Caller{}, nil
	}
	return g.identify(ctx, peer, header, claim{secret: token})
}

// IdentifySession returns the caller that a session cookie stands for.
func (g *Gate) IdentifySession(ctx context.Context, peer string, header http.Header, secret string) (auth.Caller, error) {
	g.warnOfUntrustedProxy(peer, header)
	return g.identify(ctx, peer, header, claim{secret: secret, isSession: true})
}

// identify accepts a valid secret whatever else came from its address, which many clients may share.
// Once that address has failed too often, its secrets take a slower way, and a wrong one gets TooMany.
func (g *Gate) identify(ctx context.Context, peer string, header http.Header, c claim) (auth.Caller, error) {
	if g.options.RateLimit == 0 {
		return g.authenticate(ctx, c)
	}
	tries := getOrAdd(g.tries, g.client(peer, header), func() *tries {
		return &tries{failures: g.newBucket(), guessing: make(chan struct{}, 1)}
	})
	isPastLimit := tries.failures.Tokens() < 1
	if isPastLimit {
		if err := g.screen(ctx, tries, c); err != nil {
			return auth.Caller{}, err
		}
	}
	caller, err := g.authenticate(ctx, c)
	isWrong := explain.Is(err, fault.Unauthenticated)
	switch {
	case err == nil:
		g.verdicts.Add(c.key(), true)
	case isWrong && isPastLimit:
		// It passed the screen, so it may be a revoked one, which must not be looked up again and again.
		if g.checkOf(c) == auth.InDatabase {
			g.verdicts.Add(c.key(), false)
		}
		return auth.Caller{}, g.tooManyFailures()
	case isWrong:
		// Failures that began together can overdraw the allowance, and are paid for afterwards.
		tries.failures.Reserve()
	}
	return caller, err
}

func (g *Gate) authenticate(ctx context.Context, c claim) (auth.Caller, error) {
	if c.isSession {
		return g.auth.SessionCaller(ctx, c.secret)
	}
	return g.auth.Authenticate(ctx, c.secret)
}

func (g *Gate) checkOf(c claim) auth.SecretCheck {
	if c.isSession {
		return auth.InDatabase
	}
	return g.auth.CheckOf(c.secret)
}

// screen returns nil once a claim from an address that has failed too often may be tried.
func (g *Gate) screen(ctx context.Context, tries *tries, c claim) error {
	switch g.checkOf(c) {
	case auth.AgainstShortToken:
		return tries.waitToGuess(ctx)
	case auth.InDatabase:
		mayBeValid, isKnown := g.verdicts.Get(c.key())
		if !isKnown {
			var err error
			if mayBeValid, err = g.lookups.isStored(ctx, c.secret); err != nil {
				return err
			}
		}
		if !mayBeValid {
			return g.tooManyFailures()
		}
	}
	return nil
}

// waitToGuess delays right and wrong tokens alike, so that hanging up early tells a guesser nothing.
func (t *tries) waitToGuess(ctx context.Context) error {
	select {
	case t.guessing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	time.Sleep(guessInterval)
	<-t.guessing
	return nil
}

func (g *Gate) tooManyFailures() error {
	err := fault.Errorf(fault.TooMany, "the token is not valid, and too many wrong ones have come from this address; send a valid token, or none")
	err.RetryAfter = g.timeToRefill(1)
	return err
}
