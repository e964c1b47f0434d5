package wire

import (
	"fmt"
	"io"
	"log/slog"
)

// Credentials open a protected document. They encode to JSON whole, for storage, and print as nothing.
type Credentials struct {
	Header      *HeaderCredential      `json:"header,omitempty"`
	OAuth       *OAuthCredential       `json:"oauth,omitempty"`
	Certificate *CertificateCredential `json:"certificate,omitempty"`
}

// HeaderCredential is a request header, such as an API key.
type HeaderCredential struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// OAuthCredential is a client of the OAuth 2.0 client credentials grant.
type OAuthCredential struct {
	TokenURL     string   `json:"tokenUrl"`
	ClientID     string   `json:"clientId"`
	ClientSecret string   `json:"clientSecret"`
	Scopes       []string `json:"scopes,omitempty"`
}

// CertificateCredential is a TLS client certificate with its key.
type CertificateCredential struct {
	CertificatePEM string `json:"certificatePem"`
	KeyPEM         string `json:"keyPem"`
}

const redacted = "[redacted]"

// Format hides the secrets from fmt.
func (Credentials) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// Format hides the secret from fmt.
func (HeaderCredential) Format(f fmt.State, verb rune) { Credentials{}.Format(f, verb) }

// Format hides the secret from fmt.
func (OAuthCredential) Format(f fmt.State, verb rune) { Credentials{}.Format(f, verb) }

// Format hides the key from fmt.
func (CertificateCredential) Format(f fmt.State, verb rune) { Credentials{}.Format(f, verb) }

// LogValue hides the secrets from slog.
func (Credentials) LogValue() slog.Value { return slog.StringValue(redacted) }

// LogValue hides the secret from slog.
func (HeaderCredential) LogValue() slog.Value { return slog.StringValue(redacted) }

// LogValue hides the secret from slog.
func (OAuthCredential) LogValue() slog.Value { return slog.StringValue(redacted) }

// LogValue hides the key from slog.
func (CertificateCredential) LogValue() slog.Value { return slog.StringValue(redacted) }
