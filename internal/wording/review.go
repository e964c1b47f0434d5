package wording

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Fact is a label with its values, a line each.
type Fact struct {
	Label  string
	Values []string
}

// Review returns what whoever decides on a waiting card needs besides its reasons and its diff.
func Review(item wire.ReviewItem) []Fact {
	var facts []Fact
	add := func(label string, values ...string) {
		values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
		if len(values) > 0 {
			facts = append(facts, Fact{Label: label, Values: values})
		}
	}
	agent := item.Agent
	if agent.Status != wire.Listed && agent.Status != wire.Pending {
		add("Status", string(agent.Status)+": "+agent.StatusReason)
	}
	add("Signature", Signature(item.Signature)...)
	add("Visibility", Visibility(agent))
	add("Submitted by", item.SubmittedBy)
	add("ARD manifest", item.Catalog)
	add("Sample queries", agent.Queries...)
	rejections := make([]string, len(item.Rejections))
	for i, rejection := range item.Rejections {
		rejections[i] = rejection.At.UTC().Format(time.DateOnly) + ": " + rejection.Reason
	}
	add("Rejected before", rejections...)
	return facts
}

// Visibility says who sees an agent while it is listed.
func Visibility(agent wire.Agent) string {
	if !agent.Private {
		return "public"
	}
	return "private, for curators" + Labelled(" and the groups ", strings.Join(agent.Groups, ", "))
}

// Signature gives a signature's verdict, and then its details, of which any may be empty.
func Signature(s card.Signature) []string {
	if !s.Status.Holds() {
		return []string{string(cmp.Or(s.Status, card.Unsigned)) + Labelled(": ", s.Reason)}
	}
	source := "a key that the card's host publishes"
	if s.KeySource == card.KeyTrusted {
		source = "a key that the registry's operator trusts"
	}
	return []string{
		string(s.Status) + ", with " + source,
		s.Reason,
		s.Algorithm + ", form " + s.Form + Labelled(", key ", s.KeyID),
	}
}
