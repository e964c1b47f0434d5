package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/agentdex-project/agentdex/client/wire"
)

const redacted = "[redacted]"

// reservedHeaders steer the exchange itself, so a credential may not set them.
var reservedHeaders = []string{
	"Accept-Encoding", "Connection", "Content-Length", "Expect", "Host", "If-Modified-Since", "If-None-Match",
	"Proxy-Authorization", "Range", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// ValidateCredentials says what is wrong with the credentials, without quoting them.
func ValidateCredentials(c wire.Credentials) error {
	_, err := identityOf(c)
	return err
}

// identity is what credentials add to a request.
type identity struct {
	header       http.Header
	certificates []tls.Certificate
}

func identityOf(c wire.Credentials) (identity, error) {
	id := identity{header: http.Header{}}
	if c == (wire.Credentials{}) {
		return id, errors.New("the credentials are empty: give a header, an OAuth client or a certificate")
	}
	if h := c.Header; h != nil {
		if err := validateHeader(*h); err != nil {
			return id, err
		}
		id.header.Set(h.Name, h.Value)
	}
	if c.OAuth != nil {
		if id.header.Get("Authorization") != "" {
			return id, errors.New("an Authorization header and an OAuth client cannot be used together: give one of them")
		}
		if err := validateOAuth(*c.OAuth); err != nil {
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

func validateHeader(h wire.HeaderCredential) error {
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

func validateOAuth(o wire.OAuthCredential) error {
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

func (c *Client) followWithCredentials(ctx context.Context, request Request, target *url.URL) (*Response, error) {
	id, err := identityOf(*request.Credentials)
	if err != nil {
		return nil, (&Error{Code: "bad-credentials", Message: err.Error(), Remedy: "Set the fetch credentials again."}).at(Place(target))
	}
	follow := c.follow
	if request.Credentials.OAuth != nil {
		follow = c.followWithToken
	}
	response, err := follow(ctx, request, target, id)
	if failure, ok := errors.AsType[*Error](err); ok {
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
