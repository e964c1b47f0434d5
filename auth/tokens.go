package auth

import (
	"context"

	"github.com/agentdex-project/agentdex/client/wire"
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

// CreateToken makes a named token. It is for admins.
func (a *Authenticator) CreateToken(ctx context.Context, caller Caller, request wire.TokenRequest) (wire.NewToken, error) {
	if err := caller.Need(Admin); err != nil {
		return wire.NewToken{}, err
	}
	if err := validate.Required("name", request.Name, validate.MaxName); err != nil {
		return wire.NewToken{}, err
	}
	if _, err := ParseRole(request.Role); err != nil {
		return wire.NewToken{}, err
	}
	if err := validate.Names("group", request.Groups); err != nil {
		return wire.NewToken{}, err
	}
	if request.ExpiresAt != nil && request.ExpiresAt.Before(store.Now()) {
		return wire.NewToken{}, fault.Errorf(fault.Invalid, "expiresAt is in the past")
	}
	var token wire.NewToken
	err := a.store.Transact(ctx, func(tx *store.Tx) (err error) {
		if err := makeRoomForToken(ctx, tx, request.Name); err != nil {
			return err
		}
		token, err = addToken(ctx, tx, caller, request)
		return err
	})
	if store.IsDuplicate(err) {
		return wire.NewToken{}, errTokenName(request.Name)
	}
	return token, err
}

func errTokenName(name string) error {
	return fault.Errorf(fault.Conflict, "a token named %q exists or has existed: choose another name", name)
}

func makeRoomForToken(ctx context.Context, tx *store.Tx, name string) error {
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

func addToken(ctx context.Context, tx *store.Tx, caller Caller, request wire.TokenRequest) (wire.NewToken, error) {
	token := wire.NewToken{
		Token:  wire.Token{Name: request.Name, Role: request.Role, Groups: request.Groups, CreatedAt: store.Now(), ExpiresAt: request.ExpiresAt},
		Secret: NewSecret(),
	}
	tx.Audit(wire.AuditEntry{Actor: caller.Name(), Action: "token.create", Subject: request.Name, Detail: request.Role})
	return token, tx.AddToken(ctx, token.Token, HashSecret(token.Secret))
}

// EnsureAdminToken makes the first admin token, unless one is configured or any token was ever made.
// It calls show before it commits, so that no token is stored that nobody has seen.
func (a *Authenticator) EnsureAdminToken(ctx context.Context, show func(secret string)) error {
	if a.config.AdminToken != "" {
		return nil
	}
	err := a.store.Transact(ctx, func(tx *store.Tx) error {
		if tokens, err := tx.Tokens(ctx); err != nil || len(tokens) > 0 {
			return err
		}
		token, err := addToken(ctx, tx, System, wire.TokenRequest{Name: "admin", Role: Admin.String()})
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
func (a *Authenticator) Tokens(ctx context.Context, caller Caller) ([]wire.Token, error) {
	if err := caller.Need(Admin); err != nil {
		return nil, err
	}
	return a.store.Tokens(ctx)
}

// RevokeToken ends a token and its sessions. It is for admins.
func (a *Authenticator) RevokeToken(ctx context.Context, caller Caller, name string) error {
	if err := caller.Need(Admin); err != nil {
		return err
	}
	if err := validate.Text("name", name, validate.MaxName); err != nil {
		return err
	}
	return a.store.Transact(ctx, func(tx *store.Tx) error {
		tx.Audit(wire.AuditEntry{Actor: caller.Name(), Action: "token.revoke", Subject: name})
		return store.OrNotFound(tx.RevokeToken(ctx, name), fault.Errorf(fault.NotFound, "there is no token named %q", name))
	})
}
