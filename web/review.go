package web

import (
	"html/template"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/wording"
)

// review is the panel of a card that waits, which the queue and the agent's page both show.
type review struct {
	wire.ReviewItem
	Name     string
	Monogram monogram
	Marks    template.HTML
	Facts    []wording.Fact
	Forms    forms
}

func newReview(item wire.ReviewItem, forms forms) review {
	// The agent's signature and health are those of the accepted card.
	waiting := item.Agent
	waiting.Signature = item.Signature
	waiting.Health = wire.HealthUnknown
	profile := newProfile(waiting)
	return review{ReviewItem: item, Name: profile.Name, Monogram: profile.Monogram, Marks: profile.Marks, Facts: wording.Review(item), Forms: forms}
}
