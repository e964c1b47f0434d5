package web

import (
	"fmt"
	"net/http"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// badgeTemplate is filled with constants and numbers alone. textLength makes any font fit.
const badgeTemplate = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="agentdex: %[2]s">` +
	`<title>agentdex: %[2]s</title><clipPath id="r"><rect width="%[1]d" height="20" rx="3"/></clipPath>` +
	`<g clip-path="url(#r)"><rect width="%[1]d" height="20" fill="%[3]s"/><rect width="64" height="20" fill="#2b3440"/></g>` +
	`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">` +
	`<text x="7" y="14" textLength="50">agentdex</text><text x="71" y="14" textLength="%[4]d">%[2]s</text></g></svg>`

// badge shows what the public sees, whoever asks, so that it can be cached. A hidden agent looks like an absent one.
func (s *site) badge(r *request) error {
	agent, err := s.Registry.Agent(r.ctx(), auth.Caller{}, r.Param("id"))
	label, colour := "listed", "#2456c9"
	switch {
	case explain.Is(err, fault.NotFound):
		label, colour = "not listed", "#69717d"
	case err != nil:
		return err
	case agent.Signature.Status == card.Verified:
		label, colour = "listed, signed", "#17734a"
	}
	textWidth := len(label) * 11 / 2
	if header := r.Response().Header(); header.Get("Set-Cookie") == "" {
		header.Set("Cache-Control", "public, max-age=300")
	}
	return r.Blob(http.StatusOK, "image/svg+xml", fmt.Appendf(nil, badgeTemplate, textWidth+78, label, colour, textWidth))
}

// badgeSnippet is an agent's badge, and the Markdown that puts it in a README.
type badgeSnippet struct{ Path, Markdown string }

func (s *site) badgeSnippet(id string) badgeSnippet {
	path := agentURL(id) + "/badge.svg"
	return badgeSnippet{Path: path, Markdown: fmt.Sprintf("[![agentdex](%s%s)](%s%s)", s.origin, path, s.origin, agentURL(id))}
}
