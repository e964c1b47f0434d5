package web

import "github.com/agentdex-project/agentdex/web/reference"

type referenceView struct {
	frame
	API reference.Outline
	// Example is a first request to try.
	Example string
}

func (s *site) reference(r *request) error {
	return s.show(r, "reference", &referenceView{
		frame: frame{Title: "API reference", Description: s.outline.Summary, Section: "reference", Indexed: true},
		API:   s.outline, Example: "curl '" + s.origin + "/v1/search?q=translate&signature=verified'",
	})
}
