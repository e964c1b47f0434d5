package wire

import "time"

// Token describes a named API token, without its secret.
type Token struct {
	Name      string     `json:"name"`
	Role      string     `json:"role"`
	Groups    []string   `json:"groups,omitempty"`
	CreatedAt time.Time  `json:"createdAt"`
	ExpiresAt *time.Time `json:"expiresAt,omitempty"`
	RevokedAt *time.Time `json:"revokedAt,omitempty"`
}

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
