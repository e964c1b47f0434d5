package agent

import (
	"slices"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// Registered is a registration of an agent, new or known. A new one has its Seq, ID, Source and Address alone.
type Registered struct {
	By Actor
	// Seen is nil where a known agent's card was not fetched.
	Seen *Observation
	// Approves is set where the registration counts as a curator's approval of a new agent.
	Approves bool
	// Previewed, where it is not nil, holds the digests of the only cards that it approves.
	Previewed []string
	// Access is set where the registration names a visibility or credentials.
	Access *Access
	// Entry is set where an ARD manifest names the card.
	Entry *Entry
}

// Access says who sees an agent, and how its card is opened.
type Access struct {
	Private bool
	Groups  []string
	// Credentials are sealed, and nil where none were given.
	Credentials []byte
}

// Entry is what an origin's ARD manifest says of an agent.
type Entry struct {
	Origin string
	// Identifier and Queries count only for an agent on the origin's own domain.
	Identifier string
	Queries    []string
}

// IsPrivate reports whether the registration asks for a private agent.
func (r Registered) IsPrivate() bool { return r.Access != nil && r.Access.Private }

// Check refuses a registration that no card could make good, so that none is fetched for it.
func (r Registered) Check(a Agent) error {
	if err := a.Rules.CheckBlock(a.Domain); err != nil {
		return err
	}
	if a.isDelisted() && !r.IsPrivate() && !r.By.Owns(a) {
		return fault.Errorf(fault.Conflict, "the owner of %s has delisted this agent; only a registration with the owner's token lists it again", a.Domain)
	}
	if a.isNew() || r.Access == nil || r.By.IsCurator {
		return nil
	}
	// Having been first to register a public card gives no say in how it is fetched.
	isRestricted := a.Private || a.Credentials != nil
	if !r.By.Registered(a) || !isRestricted {
		return fault.Errorf(fault.Conflict, "this card is listed already; only a curator can give it credentials")
	}
	return nil
}

func (a Agent) isNew() bool { return a.Shown() == nil }

func (r Registered) applyTo(c *change) error {
	if !r.By.Knows(c.Agent) {
		return ErrNoAgent // hidden during the fetch
	}
	if err := r.Check(c.Agent); err != nil {
		return err
	}
	c.cause = Change{Summary: "it was registered again", By: r.By.Subject}
	if c.isNew() {
		return c.create(r)
	}
	if r.Entry != nil {
		c.adopt(r.By, *r.Entry)
	}
	if r.Seen == nil {
		return nil
	}
	isOwnFetch := c.observe(*r.Seen)
	if len(c.Crawl.Problem) > 0 {
		if r.Access != nil {
			return r.Refusal(c.Agent, c.policy)
		}
		return nil
	}
	if r.Entry == nil && c.takesOverFromManifest(r.By) {
		c.Manifest, c.Dropped = "", false
	}
	if r.Access != nil {
		if err := c.grant(r.By, *r.Access); err != nil {
			return err
		}
	}
	if c.isDelisted() && r.By.Owns(c.Agent) {
		c.relist("")
	}
	if isOwnFetch && c.isApprovedBy(r) {
		c.approve(r.By, "registered by a curator")
	}
	return nil
}

// Refusal says why the registration brought a known agent no good card, and is nil where it brought one.
func (r Registered) Refusal(a Agent, p Policy) error {
	if r.Seen == nil || len(a.Crawl.Problem) == 0 {
		return nil
	}
	if err := p.Refusal(a, *r.Seen); err != nil {
		return err
	}
	return Refused(a.Domain, a.Crawl.Problem)
}

func (c *change) create(r Registered) error {
	if err := c.policy.Refusal(c.Agent, *r.Seen); err != nil {
		return err
	}
	c.RegisteredBy = r.By.Subject
	c.CreatedAt = r.Seen.At
	if r.Access != nil {
		c.Private, c.Groups = r.Access.Private, r.Access.Groups
	}
	if r.Entry != nil {
		c.Manifest = r.Entry.Origin
		c.adopt(r.By, *r.Entry)
	}
	if !c.Private {
		c.Delisted = false // only the owner has come this far
	}
	c.observe(*r.Seen)
	if c.isApprovedBy(r) {
		c.accept()
	}
	c.record("register", c.CardURL(), "")
	return nil
}

// isApprovedBy is false of a card with a likely secret, which needs an approval of its own.
func (c *change) isApprovedBy(r Registered) bool {
	if !r.Approves || c.Accepted != nil || !c.candidateIs(VersionWaiting) || c.Dropped {
		return false
	}
	return len(c.secretRisks(c.Candidate)) == 0 && r.WasPreviewed(c.Agent)
}

// WasPreviewed reports whether the registrant was shown the agent's candidate, or asked for no preview.
func (r Registered) WasPreviewed(a Agent) bool {
	return r.Previewed == nil || slices.Contains(r.Previewed, a.PreviewDigest(a.Candidate.Reading))
}

// takesOverFromManifest is false where a stranger would overrule the publisher's own manifest. Another domain's has no such say.
func (c *change) takesOverFromManifest(who Actor) bool {
	if c.Kind == Inline {
		return false
	}
	return who.IsCurator || who.Owns(c.Agent) || !c.IsSpokenForBy(c.Manifest)
}

// IsSpokenForBy reports whether the agent is on an origin's own domain.
func (a Agent) IsSpokenForBy(origin string) bool { return card.IsWithin(a.Domain, card.HostOf(origin)) }

func (c *change) adopt(who Actor, entry Entry) {
	isOwn := c.IsSpokenForBy(entry.Origin)
	if isOwn {
		// Queries do not wait in the queue, so where every change is reviewed only a curator adds to them.
		if c.Accepted == nil || c.policy.Review != ReviewAll || who.IsCurator {
			c.Queries = entry.Queries
		} else {
			c.Queries = slices.DeleteFunc(slices.Clone(c.Queries), func(query string) bool { return !slices.Contains(entry.Queries, query) })
		}
		c.Identifier = entry.Identifier
	}
	if c.Manifest == entry.Origin || (isOwn && c.Manifest != "") {
		c.Manifest, c.Dropped = entry.Origin, false
	}
}

func (c *change) grant(who Actor, access Access) error {
	if access.Credentials != nil {
		c.Credentials = access.Credentials
		c.PrivateNetwork = true
		// What these credentials open is not for whoever registered the URL before.
		c.RegisteredBy = who.Subject
		c.record("credentials", c.CardURL(), "")
	}
	groups := access.Groups
	if groups == nil && access.Private {
		groups = c.Groups
	}
	return c.setVisibility(who, access.Private, groups)
}
