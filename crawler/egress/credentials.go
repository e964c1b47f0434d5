package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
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

// reservedHeaders steer the exchange itself, so a credential may not set them.
var reservedHeaders = []string{
	"Accept-Encoding", "Connection", "Content-Length", "Expect", "Host", "If-Modified-Since", "If-None-Match",
	"Proxy-Authorization", "Range", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// Validate says what is wrong with the credentials, without quoting them.
func (c Credentials) Validate() error {
	_, err := c.identity()
	return err
}

// identity is what credentials add to a request.
type identity struct {
	header       http.Header
	certificates []tls.Certificate
}

func (c Credentials) identity() (identity, error) {
	id := identity{header: http.Header{}}
	if c == (Credentials{}) {
		return id, errors.New("the credentials are empty: give a header, an OAuth client or a certificate")
	}
	if h := c.Header; h != nil {
		if err := h.validate(); err != nil {
			return id, err
		}
		id.header.Set(h.Name, h.Value)
	}
	if c.OAuth != nil {
		if id.header.Get("Authorization") != "" {
			return id, errors.New("an Authorization header and an OAuth client cannot be used together: give one of them")
		}
		if err := c.OAuth.validate(); err != nil {
			return id, err
		}
	}
	if c.Certificate != nil {
		pair, err := tls.X509KeyPair([]byte(c.Certificate.CertificatePEM), []byte(c.Certificate.KeyPEM))
		if err != nil {
			return id, errors.New("certificatePem and keyPem must be a PEM certificate and its own unencrypted private key")
		}
		id.certificates = []tls.Certificate{pair}
	}
	return id, nil
}

func (h HeaderCredential) validate() error {
	switch name := http.CanonicalHeaderKey(h.Name); {
	case !httpguts.ValidHeaderFieldName(name):
		return errors.New("the header's name is not valid: give one such as Authorization or X-API-Key, without a colon")
	case slices.Contains(reservedHeaders, name):
		return fmt.Errorf("the header %s cannot carry a credential: use one such as Authorization or X-API-Key", name)
	case strings.TrimSpace(h.Value) == "" || !httpguts.ValidHeaderFieldValue(h.Value):
		return errors.New("the header's value must be one line, and not empty")
	}
	return nil
}

func (o OAuthCredential) validate() error {
	if o.ClientID == "" || o.ClientSecret == "" {
		return errors.New("the OAuth client needs a clientId and a clientSecret")
	}
	if u, err := url.Parse(o.TokenURL); err == nil {
		if _, failure := originOf(u); failure == nil {
			return nil
		}
	}
	return errors.New("the OAuth tokenUrl must be an absolute https:// URL without a user name")
}

func (c *Client) followWithCredentials(ctx context.Context, request Request, target *url.URL) (*Response, *Error) {
	id, err := request.Credentials.identity()
	if err != nil {
		return nil, (&Error{Code: "bad-credentials", Message: err.Error(), Remedy: "Set the fetch credentials again."}).at(Place(target))
	}
	follow := c.follow
	if request.Credentials.OAuth != nil {
		follow = c.followWithToken
	}
	response, failure := follow(ctx, request, target, id)
	if failure != nil {
		failure.Message = id.scrub(failure.Message)
		return nil, failure
	}
	response.scrubbedRoute = id.scrub(response.Route())
	return response, nil
}

// scrub removes the secrets that a server reflected into a message, in a redirect for instance.
func (id identity) scrub(message string) string {
	for _, values := range id.header {
		words := strings.Fields(values[0])
		secret := words[len(words)-1]
		message = strings.NewReplacer(secret, redacted, url.PathEscape(secret), redacted).Replace(message)
	}
	return message
}
