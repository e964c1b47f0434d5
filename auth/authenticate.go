package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"strings"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

const (
	tokenPrefix = "adx_"
	// configuredAdmin cannot be a stored token's subject, as it lacks "token:".
	configuredAdmin = "admin-token"
)

var errBadToken = fault.Errorf(fault.Unauthenticated, "the token is unknown, expired or revoked")

// Config says who is let in beside the holders of stored tokens.
type Config struct {
	// AdminToken is accepted beside the stored tokens.
	AdminToken string
	// Identify reads a bearer JWT of the OIDC issuer; nil where there is none.
	Identify func(ctx context.Context, jwt string) (Caller, error)
}

// Authenticator issues tokens and sessions, and tells who holds one.
type Authenticator struct {
	store  *store.Store
	config Config
}

// New returns an authenticator.
func New(db *store.Store, config Config) *Authenticator {
	return &Authenticator{store: db, config: config}
}

// NewSecret returns a secret for a token, a session or a proof.
func NewSecret() string { return tokenPrefix + strings.ToLower(rand.Text()) }

// HashSecret returns what is stored of a secret. It needs no salt or stretching, as these are random and long.
func HashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Authenticate returns the caller that a bearer token stands for, and the anonymous one for "".
func (a *Authenticator) Authenticate(ctx context.Context, bearer string) (Caller, error) {
	switch {
	case bearer == "":
		return Caller{}, nil
	case IsGenerated(bearer) || a.isAdminToken(HashSecret(bearer)):
		return a.callerByHash(ctx, HashSecret(bearer))
	case a.config.Identify != nil && strings.Count(bearer, ".") == 2:
		caller, err := a.config.Identify(ctx, bearer)
		if !caller.Expires.IsZero() {
			caller.Expires = caller.Expires.Add(store.ClockSkew()) // the issuer does not go by the database's clock
		}
		caller.recheck = func(ctx context.Context) error {
			_, err := a.config.Identify(ctx, bearer)
			return err
		}
		return caller, err
	default:
		return Caller{}, errBadToken
	}
}

// Confirm refuses a caller whose identity has ended since it was authenticated.
func (a *Authenticator) Confirm(ctx context.Context, caller Caller) (err error) {
	if caller.Expired() {
		return errBadToken
	}
	if caller.recheck != nil {
		return caller.recheck(ctx)
	}
	if caller.tokenHash != nil {
		_, err = a.callerByHash(ctx, caller.tokenHash)
	}
	return err
}

func (a *Authenticator) isAdminToken(hash []byte) bool {
	return a.config.AdminToken != "" && subtle.ConstantTimeCompare(hash, HashSecret(a.config.AdminToken)) == 1
}

func (a *Authenticator) callerByHash(ctx context.Context, hash []byte) (Caller, error) {
	if a.isAdminToken(hash) {
		return Caller{Subject: configuredAdmin, Role: Admin, tokenHash: hash}, nil
	}
	token, err := a.store.TokenByHash(ctx, hash)
	if errors.Is(err, store.ErrNotFound) {
		return a.ownerByHash(ctx, hash)
	}
	if err != nil {
		return Caller{}, err
	}
	caller := Caller{Subject: "token:" + token.Name, Groups: token.Groups, tokenHash: hash}
	if token.ExpiresAt != nil {
		caller.Expires = *token.ExpiresAt
	}
	if token.RevokedAt != nil || caller.Expired() {
		return Caller{}, errBadToken
	}
	caller.Role, err = ParseRole(token.Role)
	return caller, err
}

func (a *Authenticator) ownerByHash(ctx context.Context, hash []byte) (Caller, error) {
	proof, err := a.store.ProofByToken(ctx, hash)
	if err != nil {
		return Caller{}, store.OrNotFound(err, errBadToken)
	}
	return Caller{Subject: agent.OwnerSubject(proof.Domain), Domain: proof.Domain, ProvenAt: proof.ProvenAt, tokenHash: hash}, nil
}
