package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/cli"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/registry"
)

type serveCommand struct {
	Listen     string   `default:"127.0.0.1:8080" help:"Address to serve HTTP on."`
	GRPCListen string   `name:"grpc-listen" placeholder:"ADDRESS" help:"Address to serve the registry's A2A agent on over gRPC."`
	PublicURL  string   `name:"public-url" placeholder:"URL" help:"The origin that clients use. By default, that of --listen."`
	Demo       bool     `help:"Run on a throwaway database, with sample agents on simulated hosts."`
	Roles      []string `default:"api,crawler" enum:"api,crawler" help:"The work that this process does: api, crawler or both."`

	databaseFlags `group:"Database"`

	AdminToken         string   `group:"Access" placeholder:"TOKEN" help:"A token with the role admin. Without it, the first start makes one and prints it."`
	PrivateRegistry    bool     `group:"Access" help:"Close the whole registry to callers without a token."`
	CredentialsKey     string   `group:"Access" placeholder:"KEY" help:"Encrypts fetch credentials, webhooks and the registry's signing key. Set it in the environment."`
	OldCredentialsKey  string   `group:"Access" placeholder:"KEY" help:"The earlier --credentials-key. What it encrypted is encrypted again with the new one. Set it in the environment."`
	LostCredentialsKey bool     `group:"Access" help:"The earlier --credentials-key is lost: go on with the present one, and a new signing key."`
	RateLimit          float64  `group:"Access" default:"100" help:"Requests a second for each client; 0 is no limit."`
	TrustedProxy       []string `group:"Access" placeholder:"CIDR" help:"Addresses of reverse proxies whose X-Forwarded-For is believed."`

	OIDC oidcFlags `embed:"" prefix:"oidc-" group:"OpenID Connect"`

	Review           string        `group:"Curation" default:"risky" enum:"risky,all,new,none" help:"What waits for a curator: risky (new agents and risky changes), all, new or none."`
	ListProven       bool          `group:"Curation" help:"List the new agents of proven domains without review."`
	RequireSignature bool          `group:"Curation" help:"Accept only cards with a verified signature."`
	Quota            int           `group:"Curation" default:"25" help:"Agents that non-curators can register under one registrable domain."`
	QueueLimit       int           `group:"Curation" default:"5000" help:"New agents of callers without a role that can wait for review."`
	PendingExpiry    time.Duration `group:"Curation" default:"720h" help:"How long such an agent waits before it is dropped."`

	cli.EgressFlags `group:"Crawling"`
	PollMin         time.Duration `group:"Crawling" placeholder:"5m" help:"The least time between two polls of a card."`
	PollDefault     time.Duration `group:"Crawling" placeholder:"1h" help:"The time between polls where a card's headers say nothing."`
	PollMax         time.Duration `group:"Crawling" placeholder:"24h" help:"The most time between two polls of a card."`
	CrawlWorkers    int           `group:"Crawling" default:"512" help:"Polls under way at once."`
	NoProbe         bool          `group:"Crawling" help:"Do not probe agents' endpoints."`

	FeedRetention time.Duration `group:"Operations" default:"168h" help:"How long the feed keeps a change."`
	ARDReferral   []string      `group:"Operations" name:"ard-referral" placeholder:"URL" help:"Other ARD registries to refer clients to."`
	LogFormat     string        `group:"Operations" default:"auto" enum:"auto,json,text" help:"json, text, or auto: text on a terminal, else json."`
	LogLevel      slog.Level    `group:"Operations" default:"info" help:"debug, info, warn or error."`
}

// Validate is called by the parser.
func (s *serveCommand) Validate() error {
	poll := s.pollPolicy()
	switch {
	case poll.Min <= 0 || poll.Min > poll.Max:
		return fmt.Errorf("--poll-min (%s) must be above zero and no more than --poll-max (%s)", poll.Min, poll.Max)
	case s.RateLimit < 0 || s.Quota < 1 || s.CrawlWorkers < 1 || s.FeedRetention < time.Second:
		return errors.New("--quota, --crawl-workers and --feed-retention must be above zero, and --rate-limit not below it")
	case s.QueueLimit < 1 || s.PendingExpiry < time.Second:
		return errors.New("--queue-limit must be above zero, and --pending-expiry a second at least")
	case len(s.Roles) == 0, s.Demo && !s.has("api"):
		return errors.New("--roles must name api, crawler or both, and --demo needs api")
	case s.AdminToken != strings.TrimSpace(s.AdminToken):
		return errors.New("--admin-token begins or ends with white space, which a header cannot carry")
	}
	_, err := s.trustedProxies()
	return err
}

func (s *serveCommand) has(role string) bool { return slices.Contains(s.Roles, role) }

// pollPolicy lets the bounds that were left out give way to those that were given.
func (s *serveCommand) pollPolicy() crawler.Policy {
	policy := crawler.DefaultPolicy
	for _, given := range []time.Duration{s.PollMin, s.PollDefault, s.PollMax} {
		if given > 0 {
			policy.Min = min(policy.Min, given)
			policy.Max = max(policy.Max, given)
		}
	}
	return crawler.Policy{Min: cmp.Or(s.PollMin, policy.Min), Default: cmp.Or(s.PollDefault, policy.Default), Max: cmp.Or(s.PollMax, policy.Max)}
}

func (s *serveCommand) trustedProxies() ([]netip.Prefix, error) {
	var prefixes []netip.Prefix
	for _, text := range s.TrustedProxy {
		if address, err := netip.ParseAddr(text); err == nil {
			text = netip.PrefixFrom(address, address.BitLen()).String()
		}
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxy %q is not an address or a CIDR, such as 10.0.0.0/8", text)
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}

// publicURL returns the origin that clients use for a process that listens at an address.
func (s *serveCommand) publicURL(listening net.Addr) (*url.URL, error) {
	if s.PublicURL == "" {
		address := netip.MustParseAddrPort(listening.String())
		if address.Addr().IsUnspecified() {
			address = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
		}
		return &url.URL{Scheme: "http", Host: address.String()}, nil
	}
	u, err := url.Parse(s.PublicURL)
	if err != nil || !validate.IsWebURL(u) || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return nil, errors.New("--public-url must be an origin with no path, such as https://agents.acme.com")
	}
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}, nil
}

func (p *process) registryConfig() registry.Config {
	config := registry.Config{
		Review: agent.ReviewMode(p.Review), ListProven: p.ListProven, RequireSignature: p.RequireSignature,
		Quota: p.Quota, QueueLimit: p.QueueLimit, PendingExpiry: p.PendingExpiry,
		Private: p.PrivateRegistry, AdminToken: p.AdminToken,
		CredentialsKey: p.CredentialsKey, OldCredentialsKey: p.OldCredentialsKey, LostCredentialsKey: p.LostCredentialsKey,
		Poll: p.pollPolicy(), CrawlWorkers: p.CrawlWorkers, NoProbe: p.NoProbe, FeedRetention: p.FeedRetention,
		OnCheck: p.metrics.OnCheck,
	}
	if p.issuer != nil {
		config.Identify = p.issuer.Identify
	}
	return config
}
