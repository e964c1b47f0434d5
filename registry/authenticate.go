package registry

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/store"
)

const (
	tokenPrefix = "adx_"
	// configuredAdmin cannot be a stored token's subject, as it lacks "token:".
	configuredAdmin = "admin-token"
)

var errBadToken = fault.Errorf(fault.Unauthenticated, "the token is unknown, expired or revoked")

func newSecret() string { return tokenPrefix + strings.ToLower(rand.Text()) }

// newID is unguessable, since knowing an agent's id is enough to ask for its status.
func newID() string { return strings.ToLower(rand.Text()[:20]) }

// hashSecret needs no salt or stretching, as stored secrets are random and long.
func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Authenticate returns the caller that a bearer token stands for, and the anonymous one for "".
func (r *Registry) Authenticate(ctx context.Context, bearer string) (auth.Caller, error) {
	switch {
	case bearer == "":
		return auth.Caller{}, nil
	case IsGenerated(bearer) || r.isAdminToken(hashSecret(bearer)):
		return r.callerByHash(ctx, hashSecret(bearer))
	case r.config.Identify != nil && strings.Count(bearer, ".") == 2:
		caller, err := r.config.Identify(ctx, bearer)
		if !caller.Expires.IsZero() {
			caller.Expires = caller.Expires.Add(ClockSkew()) // the issuer does not go by the database's clock
		}
		caller.Recheck = func(ctx context.Context) error {
			_, err := r.config.Identify(ctx, bearer)
			return err
		}
		return caller, err
	default:
		return auth.Caller{}, errBadToken
	}
}

// confirm refuses a caller whose identity has ended since it was authenticated.
func (r *Registry) confirm(ctx context.Context, caller auth.Caller) (err error) {
	if caller.Expired() {
		return errBadToken
	}
	if caller.Recheck != nil {
		return caller.Recheck(ctx)
	}
	if caller.TokenHash != nil {
		_, err = r.callerByHash(ctx, caller.TokenHash)
	}
	return err
}

func (r *Registry) isAdminToken(hash []byte) bool {
	return r.config.AdminToken != "" && subtle.ConstantTimeCompare(hash, hashSecret(r.config.AdminToken)) == 1
}

func (r *Registry) callerByHash(ctx context.Context, hash []byte) (auth.Caller, error) {
	if r.isAdminToken(hash) {
		return auth.Caller{Subject: configuredAdmin, Role: auth.Admin, TokenHash: hash}, nil
	}
	token, err := r.store.TokenByHash(ctx, hash)
	if errors.Is(err, store.ErrNotFound) {
		return r.ownerByHash(ctx, hash)
	}
	if err != nil {
		return auth.Caller{}, err
	}
	caller := auth.Caller{Subject: "token:" + token.Name, Groups: token.Groups, TokenHash: hash}
	if token.ExpiresAt != nil {
		caller.Expires = *token.ExpiresAt
	}
	if token.RevokedAt != nil || caller.Expired() {
		return auth.Caller{}, errBadToken
	}
	caller.Role, err = auth.ParseRole(token.Role)
	return caller, err
}

func (r *Registry) ownerByHash(ctx context.Context, hash []byte) (auth.Caller, error) {
	proof, err := r.store.ProofByToken(ctx, hash)
	if err != nil {
		return auth.Caller{}, orNotFound(err, errBadToken)
	}
	return auth.Caller{Subject: ownerSubject(proof.Domain), Domain: proof.Domain, ProvenAt: proof.ProvenAt, TokenHash: hash}, nil
}
