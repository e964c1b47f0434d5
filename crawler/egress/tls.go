package egress

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http/httptrace"
	"os"
	"strings"
	"time"
)

// LoadRoots returns the system's roots plus those in a PEM file, if one is named.
func LoadRoots(caFile string) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("read the system's root certificates: %w", err)
	}
	if caFile == "" {
		return roots, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read --ca-file: %w", err)
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("--ca-file %s holds no certificate: give a PEM file with a BEGIN CERTIFICATE block", caFile)
	}
	return roots, nil
}

func (c *Client) dialTLS(ctx context.Context, address string, kind connectionKind) (net.Conn, error) {
	r := publicOnly
	if kind.private {
		r = publicOrAllowlist
	}
	conn, err := c.dial(ctx, address, r)
	if err != nil {
		return nil, err
	}
	if trace := httptrace.ContextClientTrace(ctx); trace != nil && trace.TLSHandshakeStart != nil {
		trace.TLSHandshakeStart() // the transport does not see a handshake that its dialer makes
	}
	name, _, _ := net.SplitHostPort(address)
	h, _ := parseHost(name)
	protocols := []string{"http/1.1"}
	if kind.http2 {
		protocols = []string{"h2", "http/1.1"}
	}
	secure := tls.Client(conn, &tls.Config{
		ServerName:   h.name,
		RootCAs:      c.options.RootCAs,
		NextProtos:   protocols,
		Certificates: kind.certificates,
	})
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, tlsError(err)
	}
	return secure, nil
}

func tlsError(err error) *Error {
	if wrong, ok := errors.AsType[x509.HostnameError](err); ok {
		message := "the TLS certificate is not for this host"
		if names := wrong.Certificate.DNSNames; len(names) > 0 {
			message += ", but for " + Printable(strings.Join(names, ", "))
		}
		return noAnswer("certificate-wrong-host", message, "Install a certificate that names this host.")
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		if start := invalid.Cert.NotBefore; start.After(time.Now()) {
			return noAnswer("certificate-not-yet-valid", "the TLS certificate is not valid until "+start.UTC().Format(time.RFC3339),
				"Install a certificate that is valid now, and check the clock of the machine that issued it.")
		}
		return noAnswer("certificate-expired", "the TLS certificate expired on "+invalid.Cert.NotAfter.UTC().Format(time.DateOnly),
			"Renew the certificate.")
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return noAnswer("certificate-untrusted", "the TLS certificate is self-signed, or its issuer is not trusted",
			"Serve a certificate from a public authority, with its whole chain. For a private authority, the operator adds its root with --ca-file.")
	}
	if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return noAnswer("certificate-invalid", "the TLS certificate is not valid: "+cause(refused.Err),
			"Install a valid server certificate, with its whole chain.")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return noAnswer("not-tls", "the server does not speak TLS on this port", "Serve HTTPS there, or name the port that does.")
	}
	return noAnswer("tls-failed", "the TLS handshake failed: "+cause(err),
		"Serve TLS 1.2 or later for this host name. If the server demands a client certificate, give the agent one as its fetch credentials.")
}
