package auth

import (
	"context"
	"regexp"
)

// strongAdminToken is the length from which a configured admin token is taken to be past guessing.
const strongAdminToken = 32

var generatedSecret = regexp.MustCompile(`^` + tokenPrefix + `[a-z2-7]{26,64}$`)

// IsGenerated reports whether a secret has the shape of those that the registry makes. No other is stored.
func IsGenerated(secret string) bool { return generatedSecret.MatchString(secret) }

// SecretCheck says what it takes to check a token, and so how wrong ones must be limited.
type SecretCheck int

// The ways to check a token.
const (
	// InMemory takes no query, and no guess can succeed.
	InMemory SecretCheck = iota
	// InDatabase takes a query, and no guess can succeed.
	InDatabase
	// AgainstShortToken compares it with a configured admin token that could be guessed.
	AgainstShortToken
)

// CheckOf says how Authenticate would check a token.
func (a *Authenticator) CheckOf(token string) SecretCheck {
	isShort := func(text string) bool { return text != "" && len(text) < strongAdminToken && !IsGenerated(text) }
	switch {
	case isShort(token) && isShort(a.config.AdminToken):
		return AgainstShortToken
	case IsGenerated(token) && !a.isAdminToken(HashSecret(token)):
		return InDatabase
	}
	return InMemory
}

// StoredSecrets returns, by one query, those secrets that belong to a token or a session, which may have ended.
func (a *Authenticator) StoredSecrets(ctx context.Context, secrets []string) (map[string]bool, error) {
	hashes := make([][]byte, len(secrets))
	for i, secret := range secrets {
		hashes[i] = HashSecret(secret)
	}
	places, err := a.store.FindSecretHashes(ctx, hashes)
	stored := map[string]bool{}
	for _, i := range places {
		stored[secrets[i]] = true
	}
	return stored, err
}
