package registry

import (
	"context"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/store"
)

// Limits on named tokens.
const (
	// MaxTokens is how many can be in force at once.
	MaxTokens = 2000
	// KeptEndedTokens is how many revoked and expired ones stay in the list.
	KeptEndedTokens = 1000
)

// Token describes a named API token.
type Token = store.Token

// NewToken is a token together with its secret, which is shown this once.
type NewToken struct {
	Token
	Secret string `json:"token"`
}

// TokenRequest asks for a token.
type TokenRequest struct {
	Name      string     `json:"name"`
	Role      string     `json:"role"`
	Groups    []string   `json:"groups,omitempty"`
	ExpiresAt *time.Time `json:"expiresAt,omitempty"`
}

// CreateToken makes a named token. It is for admins.
func (r *Registry) CreateToken(ctx context.Context, caller auth.Caller, request TokenRequest) (NewToken, error) {
	_, badRole := auth.ParseRole(request.Role)
	if err := firstOf(caller.Need(auth.Admin), validate.Required("name", request.Name, validate.MaxName), badRole, validate.Names("group", request.Groups)); err != nil {
		return NewToken{}, err
	}
	if request.ExpiresAt != nil && request.ExpiresAt.Before(store.Now()) {
		return NewToken{}, fault.Errorf(fault.Invalid, "expiresAt is in the past")
	}
	var token NewToken
	err := r.transact(ctx, caller, func(tx *txn) (err error) {
		if err := tx.makeRoomForToken(ctx, request.Name); err != nil {
			return err
		}
		token, err = tx.addToken(ctx, request)
		return err
	})
	if store.IsDuplicate(err) {
		return NewToken{}, errTokenName(request.Name)
	}
	return token, err
}

func errTokenName(name string) error {
	return fault.Errorf(fault.Conflict, "a token named %q exists or has existed: choose another name", name)
}

func (tx *txn) makeRoomForToken(ctx context.Context, name string) error {
	inForce, err := tx.LockTokens(ctx)
	if err != nil {
		return err
	}
	if inForce >= MaxTokens {
		return fault.Errorf(fault.Conflict, "the registry has its limit of %d tokens in force: revoke one first", MaxTokens)
	}
	// A name gives sight of the private agents that it registered, so it must not pass to another token.
	used, err := tx.TokenNameWasUsed(ctx, name)
	if err != nil {
		return err
	}
	if used {
		return errTokenName(name)
	}
	return tx.DropEndedTokens(ctx, KeptEndedTokens)
}

func (tx *txn) addToken(ctx context.Context, request TokenRequest) (NewToken, error) {
	token := NewToken{
		Token:  Token{Name: request.Name, Role: request.Role, Groups: request.Groups, CreatedAt: store.Now(), ExpiresAt: request.ExpiresAt},
		Secret: newSecret(),
	}
	tx.audit("token.create", request.Name, request.Role, "")
	return token, tx.AddToken(ctx, token.Token, hashSecret(token.Secret))
}

// EnsureAdminToken makes the first admin token, unless one is configured or any token was ever made.
// It calls show before it commits, so that no token is stored that nobody has seen.
func (r *Registry) EnsureAdminToken(ctx context.Context, show func(secret string)) error {
	if r.config.AdminToken != "" {
		return nil
	}
	err := r.transact(ctx, system, func(tx *txn) error {
		if tokens, err := tx.Tokens(ctx); err != nil || len(tokens) > 0 {
			return err
		}
		token, err := tx.addToken(ctx, TokenRequest{Name: "admin", Role: auth.Admin.String()})
		if err == nil {
			show(token.Secret)
		}
		return err
	})
	if store.IsDuplicate(err) {
		return nil // another replica made it
	}
	return err
}

// Tokens lists the named tokens. It is for admins.
func (r *Registry) Tokens(ctx context.Context, caller auth.Caller) ([]Token, error) {
	if err := caller.Need(auth.Admin); err != nil {
		return nil, err
	}
	return r.store.Tokens(ctx)
}

// RevokeToken ends a token and its sessions. It is for admins.
func (r *Registry) RevokeToken(ctx context.Context, caller auth.Caller, name string) error {
	if err := firstOf(caller.Need(auth.Admin), validate.Text("name", name, validate.MaxName)); err != nil {
		return err
	}
	return r.transact(ctx, caller, func(tx *txn) error {
		tx.audit("token.revoke", name, "", "")
		return orNotFound(tx.RevokeToken(ctx, name), fault.Errorf(fault.NotFound, "there is no token named %q", name))
	})
}
