package auth

import (
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"

	"github.com/agentdex-project/agentdex/store"
)

// fingerprintRounds slows the guessing of an --admin-token, which a person may have chosen.
const fingerprintRounds = 100_000

// SignIns returns the ways to be an admin that this process's flags set up.
func (a *Authenticator) SignIns(ctx context.Context, tx *store.Tx) (store.SignIns, error) {
	signIns := store.SignIns{HasIssuer: a.config.Identify != nil}
	if a.config.AdminToken == "" {
		return signIns, nil
	}
	salt, err := tx.SettingOrInit(ctx, "admin-token-salt", []byte(rand.Text()))
	if err != nil {
		return signIns, err
	}
	signIns.AdminToken, err = pbkdf2.Key(sha256.New, a.config.AdminToken, salt, fingerprintRounds, sha256.Size)
	return signIns, err
}

// Fingerprint returns what can be stored to recognise the caller's token, and nil for an OIDC user.
func (c Caller) Fingerprint(signIns store.SignIns) []byte {
	if c.Subject == configuredAdmin {
		return signIns.AdminToken
	}
	return c.tokenHash
}

// HasStoredToken is false for the callers that flags let in: the holder of --admin-token, and OIDC users.
func (c Caller) HasStoredToken() bool { return c.Subject != configuredAdmin && c.tokenHash != nil }
