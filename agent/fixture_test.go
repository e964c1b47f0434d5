package agent_test

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/agentdex-project/agentdex/agent"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/expect"
)

const (
	host   = "acme.test"
	origin = "https://" + host
)

var (
	epoch     = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	anonymous = agent.Actor{}
	owner     = agent.Actor{Subject: agent.OwnerSubject(host), Domain: host, ProvenAt: epoch}
	neighbour = agent.Actor{Subject: agent.OwnerSubject("other.test"), Domain: "other.test", ProvenAt: epoch}
	publisher = agent.Actor{Subject: "token:publisher", IsReader: true, IsPublisher: true}
	curator   = agent.Actor{Subject: "token:curator", IsReader: true, IsPublisher: true, IsCurator: true}
	colleague = agent.Actor{Subject: "token:colleague", IsReader: true, IsPublisher: true, IsCurator: true}
)

// draft describes a card. The zero value is a good one that asks for a bearer token.
type draft struct {
	name string
	// endpoints are hosts beside the agent's own, with spaces between them.
	endpoints string
	open      bool
	provider  string
	signed    bool
	// broken gives it an error, and swapped turns its two skills round.
	broken, swapped bool
	// extra is more members, and skill a third skill, as JSON.
	extra, skill string
}

func (d draft) bytes() []byte {
	var interfaces []string
	for _, endpoint := range append([]string{host}, strings.Fields(d.endpoints)...) {
		interfaces = append(interfaces, `{"url": "https://`+endpoint+`/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}`)
	}
	if d.broken {
		interfaces = nil
	}
	first, second := `{"id": "a", "name": "A", "tags": ["x", "y"]}`, `{"id": "b", "name": "B", "tags": ["z"]}`
	if d.swapped {
		first, second = second, `{"id": "a", "name": "A", "tags": ["y", "x"]}`
	}
	if d.skill != "" {
		second += "," + d.skill
	}
	members := d.extra
	if members != "" {
		members += ","
	}
	if !d.open {
		members += `"securitySchemes": {"b": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}}, "securityRequirements": [{"schemes": {"b": {}}}],`
	}
	if d.signed {
		members += `"signatures": [],`
	}
	return fmt.Appendf(nil, `{%s "name": "Agent %s", "provider": {"organization": "Acme %s"}, "supportedInterfaces": [%s], "skills": [%s, %s]}`,
		members, d.name, d.provider, strings.Join(interfaces, ","), first, second)
}

var versions sync.Map

// version reads the card, once for each draft. Its verdict is given, since verifying is no part of the model.
func (d draft) version() agent.Version {
	if known, ok := versions.Load(d); ok {
		return known.(agent.Version)
	}
	signature := card.Signature{Status: card.Unsigned}
	if d.signed {
		signature = card.Signature{Status: card.Verified, KeySource: card.KeyFromHost, KeyID: "k"}
	}
	body := d.bytes()
	document := expect.Must(card.Parse(body))
	version := agent.Version{SHA256: card.Hash(body), ContentHash: document.ContentHash(), Body: body}
	version.ReaderRevision = card.Revision
	version.Reading = document.Read(card.Origin{CardURL: &url.URL{Scheme: "https", Host: host}}, signature)
	versions.Store(d, version)
	return version
}

// life is one agent under one policy, with a clock.
type life struct {
	agent.Agent
	policy agent.Policy
	now    time.Time
	// events are those of the last happening.
	events []agent.Event
}

func sourceAt(address string) agent.Source {
	return agent.SourceAt(expect.Must(card.ParseTarget(address)))
}

func newLife(policy agent.Policy) *life {
	policy.LongestWait = 24 * time.Hour
	if policy.Review == "" {
		policy.Review = agent.ReviewRisky
	}
	return &life{Agent: agent.Agent{Seq: 1, ID: "id", Source: sourceAt(host)}, policy: policy, now: epoch.Add(time.Hour)}
}

// listed returns an agent that a curator has registered.
func listed(policy agent.Policy, d draft) *life {
	l := newLife(policy)
	l.must(l.registration(curator, d))
	return l
}

func (l *life) try(what agent.Happening) (err error) {
	l.now = l.now.Add(time.Second)
	l.Agent, l.events, err = agent.Apply(l.Agent, what, l.policy, l.now)
	return err
}

func (l *life) must(what agent.Happening) {
	if err := l.try(what); err != nil {
		panic(err)
	}
}

func (l *life) observation() agent.Observation {
	return agent.Observation{Fence: l.Crawl.Fence + 1, Identity: l.Identity, At: l.now, URL: l.URL}
}

// fetched is a fetch that brings a card, as a conditional one would.
func (l *life) fetched(d draft) agent.Observation {
	seen, version := l.observation(), d.version()
	seen.Served.SHA256 = version.SHA256
	if version.SHA256 != l.Crawl.SHA256 {
		version.URL = l.URL
		version.SeenAt = l.now
		seen.Card = &version
	}
	return seen
}

func (l *life) failed(kind agent.FailureKind, code string) agent.Observation {
	seen := l.observation()
	seen.Failure = &agent.Failure{Kind: kind, Finding: card.Finding{Level: card.LevelError, Code: code, Message: "It failed."}}
	return seen
}

func (l *life) serve(d draft) { l.must(l.fetched(d)) }

func (l *life) registration(who agent.Actor, d draft) agent.Registered {
	return agent.Registered{By: who, Seen: new(l.fetched(d)), Approves: who.IsCurator}
}

// decision is made on the agent as it is now.
func (l *life) decision(who agent.Actor, action wire.Action) agent.Decided {
	decided := agent.Decided{By: who, Decision: wire.Decision{Action: action, Revision: new(l.Revision), SHA256: "none", Reason: "because"}}
	if l.Candidate != nil {
		decided.SHA256 = l.Candidate.SHA256
	}
	return decided
}

func (l *life) decide(who agent.Actor, action wire.Action) { l.must(l.decision(who, action)) }

func (l *life) block(reason string) {
	l.Rules.Block = reason
	l.must(agent.RulesChanged{})
}

func (l *life) move(who agent.Actor, address string, d draft) error {
	to := *l
	to.Source = sourceAt(address)
	to.Crawl.SHA256 = ""
	move := agent.Moved{By: who, TargetOwner: agent.Actor{Domain: to.Domain}, To: to.Source, Seen: to.fetched(d)}
	move.Address.Rules = l.Rules
	return l.try(move)
}

// state sums an agent up for a table: its status, then why its candidate waits or that it was rejected.
func (l *life) state() string {
	words := []string{string(l.Status)}
	if waiting := l.Describe().Waiting; waiting != nil {
		for _, reason := range waiting.Reasons {
			words = append(words, reason.Code)
		}
	} else if l.Describe().Behind {
		words = append(words, "behind")
	}
	return strings.Join(words, " ")
}
