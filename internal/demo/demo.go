// Package demo publishes invented agents on simulated hosts, for a registry to crawl as it would real ones.
package demo

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"strings"

	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

// Demo is a running set of sample agents.
type Demo struct {
	network    *simhost.Network
	publishers []*publisher
}

// Start makes the signing keys and serves every sample on loopback.
func Start() (*Demo, error) {
	d := &Demo{}
	// One mux for all hosts, since the HTTP+JSON binding answers on a whole subtree of paths.
	mux := http.NewServeMux()
	for _, s := range samples {
		p, err := publish(mux, s)
		if err != nil {
			return nil, fmt.Errorf("publish the sample agent %s: %w", s.name, err)
		}
		d.publishers = append(d.publishers, p)
	}
	var err error
	if d.network, err = simhost.Start(); err != nil {
		return nil, err
	}
	d.network.SetFallback(mux)
	return d, nil
}

// Targets returns what a curator registers.
func (d *Demo) Targets() []string {
	return d.targets(func(p *publisher) bool { return !p.unreviewed })
}

// Unreviewed returns what to register anonymously, so that the review queue has new agents in it.
func (d *Demo) Unreviewed() []string {
	return d.targets(func(p *publisher) bool { return p.unreviewed })
}

// Evolve makes a few hosts serve a later version of their card, and returns their targets.
// One of the changes is risky; the others are ordinary.
func (d *Demo) Evolve() []string {
	for _, p := range d.publishers {
		p.evolved.Store(true)
	}
	return d.targets(func(p *publisher) bool { return p.later != nil })
}

func (d *Demo) targets(wanted func(*publisher) bool) []string {
	var targets []string
	for _, p := range d.publishers {
		if wanted(p) {
			targets = append(targets, p.target())
		}
	}
	return targets
}

// Egress returns base with *.example hosts sent to the simulated network, and that network's authority trusted.
// There is room for one proxy, so hosts that base sends through its own are cut off rather than reached directly.
func (d *Demo) Egress(base egress.Options) egress.Options {
	options := base
	options.Proxy = d.network.ProxyURL()
	options.ProxyFor = func(host string) bool {
		return strings.HasSuffix(host, ".example") || base.Proxy != nil && (base.ProxyFor == nil || base.ProxyFor(host))
	}
	if base.RootCAs != nil {
		options.RootCAs = base.RootCAs.Clone()
	} else if options.RootCAs, _ = x509.SystemCertPool(); options.RootCAs == nil {
		options.RootCAs = x509.NewCertPool()
	}
	options.RootCAs.AppendCertsFromPEM(d.network.CAPEM())
	return options
}

// Close stops the simulated hosts.
func (d *Demo) Close() { d.network.Close() }
