package simhost

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// maxCertificates lets a benchmark of 100,000 hosts mint each certificate once.
const maxCertificates = 1 << 17

// authority mints server certificates on demand. They all share one key.
type authority struct {
	root             *x509.Certificate
	rootKey, leafKey *ecdsa.PrivateKey
	minted           *lru.Cache[string, []byte]
}

func newAuthority() (*authority, error) {
	rootKey, rootErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	leafKey, leafErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	minted, cacheErr := lru.New[string, []byte](maxCertificates)
	if err := errors.Join(rootErr, leafErr, cacheErr); err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "agentdex simulated hosts"},
		NotBefore:             time.Now().Add(-24 * time.Hour),
		NotAfter:              time.Now().AddDate(1, 0, 0),
		KeyUsage:              x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, rootKey.Public(), rootKey)
	if err != nil {
		return nil, err
	}
	root, err := x509.ParseCertificate(der)
	return &authority{root: root, rootKey: rootKey, leafKey: leafKey, minted: minted}, err
}

// CAPEM is the authority's certificate, for --ca-file.
func (a *authority) CAPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.root.Raw})
}

func (a *authority) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	name := cmp.Or(hostKey(hello.ServerName), "localhost")
	// Siblings share a wildcard, except under a top-level domain, where most clients refuse one.
	if _, parent, _ := strings.Cut(name, "."); strings.Contains(parent, ".") {
		name = "*." + parent
	}
	der, ok := a.minted.Get(name)
	if !ok {
		minted, err := a.Issue(x509.Certificate{DNSNames: []string{name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}})
		if err != nil {
			return nil, err
		}
		der = minted.Certificate[0]
		a.minted.Add(name, der)
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.leafKey}, nil
}

// Issue signs a certificate for a server or a client. Unset dates are the authority's.
func (a *authority) Issue(template x509.Certificate) (tls.Certificate, error) {
	template.NotBefore = cmp.Or(template.NotBefore, a.root.NotBefore)
	template.NotAfter = cmp.Or(template.NotAfter, a.root.NotAfter)
	der, err := x509.CreateCertificate(rand.Reader, &template, a.root, a.leafKey.Public(), a.rootKey)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.leafKey}, err
}

// Prepare makes a host's certificate now, so that its first connection does not pay for that.
func (a *authority) Prepare(name string) error {
	_, err := a.certificate(&tls.ClientHelloInfo{ServerName: name})
	return err
}

// Roots returns a new pool that trusts the authority alone.
func (a *authority) Roots() *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AddCert(a.root)
	return roots
}
