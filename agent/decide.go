package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
	"github.com/agentdex-project/agentdex/internal/validate"
)

// Decided is a decision of a curator or of the domain's owner.
type Decided struct {
	By Actor
	wire.Decision
}

func (d Decided) applyTo(c *change) error {
	if err := d.validate(); err != nil {
		return err
	}
	if err := c.checkRight(d.Action, d.By, c.policy); err != nil {
		return err
	}
	c.cause = Change{By: d.By.Subject, Request: requestHash(d.By, d.Revision, d.Decision)}
	if c.repeats(c.cause.Request) {
		return nil
	}
	if err := c.checkRevision(d.By, d.Revision); err != nil {
		return err
	}
	if err := c.checkState(d.Action, d.By, c.policy); err != nil {
		return err
	}
	if d.namesVersion() && !strings.EqualFold(d.SHA256, c.Candidate.SHA256) {
		return fault.Errorf(fault.Conflict, "that is not the version that waits; the card may have changed since you saw it, so review it again")
	}
	return c.decide(d)
}

func (d Decided) namesVersion() bool {
	return d.Action == wire.ActionApprove || d.Action == wire.ActionReject
}

func (d Decided) validate() error {
	if d.namesVersion() && d.SHA256 == "" {
		return fault.Errorf(fault.Invalid, "give the sha256 of the version that you reviewed")
	}
	if d.Action == wire.ActionReject || d.Action == wire.ActionSuspend {
		return validate.Required("reason", d.Reason, validate.MaxReason)
	}
	return validate.Text("reason", d.Reason, validate.MaxReason)
}

func (c *change) decide(d Decided) error {
	switch d.Action {
	case wire.ActionApprove:
		c.approve(d.By, d.Reason)
	case wire.ActionReject:
		c.Rejections = append(slices.Clone(c.Rejections), c.RejectionOf(c.Candidate, d.Reason, c.now))
		c.markRejected(d.Reason)
		c.report("reject", "its card was rejected", c.Candidate.SHA256, d.Reason)
	case wire.ActionSuspend:
		c.Suspension = d.Reason
		c.report("suspend", "it was suspended", c.CardURL(), d.Reason)
	case wire.ActionRestore:
		c.restore()
		c.report("restore", "it was restored", c.CardURL(), d.Reason)
	case wire.ActionDelete:
		c.Deleted = true
		c.record("delete", c.CardURL(), d.Reason)
	case wire.ActionDelist:
		if !c.Delisted {
			c.Delisted = true
			c.report("delist", "its owner delisted it", c.CardURL(), d.Reason)
		}
	case wire.ActionRelist:
		if c.Delisted {
			c.relist(d.Reason)
		}
	case wire.ActionCurate:
		return c.curate(d.By, d.Curation)
	default:
		return fault.Errorf(fault.Invalid, "%q is no decision", card.Cut(string(d.Action), validate.MaxName))
	}
	return nil
}

// report records an event, and tells of it to whoever decides on an older revision.
func (c *change) report(action, summary, detail, reason string) {
	c.record(action, detail, reason)
	c.cause.Summary = summary
	// The other reasons are for the audit log alone.
	if action == "reject" || action == "suspend" {
		c.cause.Summary += ": " + reason
	}
}

func (c *change) approve(who Actor, reason string) {
	if who.IsCurator {
		c.liftRisks()
	}
	c.Candidate.Decision = reason
	c.report("approve", "its card was approved", c.Candidate.SHA256, reason)
	c.accept()
}

func (c *change) restore() {
	if c.Suspension != "" {
		c.Suspension = ""
	} else {
		c.liftRejections()
	}
}

func (c *change) relist(reason string) {
	c.Delisted = false
	c.report("relist", "its owner listed it again", c.CardURL(), reason)
}

func (c *change) curate(who Actor, curation wire.Curation) error {
	assign(&c.Featured, curation.Featured)
	assign(&c.CuratorTags, curation.Tags)
	assign(&c.CuratorNote, curation.Note)
	if err := validate.Names("tag", c.CuratorTags); err != nil {
		return err
	}
	if err := validate.Text("note", c.CuratorNote, validate.MaxReason); err != nil {
		return err
	}
	if curation.Featured != nil || curation.Tags != nil || curation.Note != nil {
		detail := fmt.Sprintf("featured: %t; tags: %s; note: %s", c.Featured, strings.Join(c.CuratorTags, ", "), c.CuratorNote)
		c.report("curate", "its featured mark, tags and note were saved", detail, "")
	}
	groups := c.Groups
	if curation.MakesPublic() {
		groups = nil
	}
	assign(&groups, curation.Groups)
	private, err := IsPrivate(curation.Private, groups, c.Private)
	if err != nil {
		return err
	}
	return c.setVisibility(who, private, groups)
}

func assign[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// IsPrivate settles a visibility. Where none is stated, groups make it private, and otherwise byDefault decides.
func IsPrivate(stated *bool, groups []string, byDefault bool) (bool, error) {
	private := byDefault || len(groups) > 0
	assign(&private, stated)
	if !private && len(groups) > 0 {
		return false, fault.Errorf(fault.Invalid, "an agent with groups is private: leave out the groups, or private: false")
	}
	return private, validate.Names("group", groups)
}

func (c *change) setVisibility(who Actor, private bool, groups []string) error {
	if c.Private == private && slices.Equal(c.Groups, groups) {
		return nil
	}
	if c.Private && !private && c.HasPublic {
		return fault.Errorf(fault.Conflict, "a public agent has the same card URL: delete one of the two first")
	}
	if private && !c.Private {
		// Anyone can be first to register a public card, which must not let them see it once it is hidden.
		c.RegisteredBy = who.Subject
	}
	c.Private, c.Groups = private, groups
	summary := "it was made public"
	if private {
		summary = "it was made private, or its groups changed"
	}
	c.report("visibility", summary, fmt.Sprintf("private: %t; groups: %s", private, strings.Join(groups, ", ")), "")
	return nil
}
