package web

import (
	"cmp"
	"html/template"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry"
)

const (
	versionsOnPage        = 3
	versionsOnHistoryPage = 20
	openSkills            = 6
	// maxShownCardBytes is the largest card that is printed on its page; a larger one is a link.
	maxShownCardBytes    = 64 << 10
	maxIndentedCardBytes = 4 * maxShownCardBytes
)

// profile is what the pages that describe an agent have in common, whether or not it is registered.
type profile struct {
	wire.Agent
	Monogram monogram
	Marks    template.HTML
	// SkillCount includes the skills that were cut.
	SkillCount int
}

func newProfile(agent wire.Agent) profile {
	agent.Name = cmp.Or(agent.Name, agent.Domain, "Unnamed agent")
	return profile{Agent: agent.Abridged(), SkillCount: len(agent.Skills), Monogram: newMonogram(agent.Name, agent.Domain), Marks: marks(agent)}
}

// OpenSkills is how many skills are shown unfolded.
func (profile) OpenSkills() int { return openSkills }

type agentView struct {
	frame
	Agent    profile
	Chart    chart
	Examples examples
	// Versions are the latest of VersionCount.
	Versions     []wire.Version
	VersionCount int
	Pager        pager
	// Change is the version that waits, for those who may see it.
	Change  *wire.Version
	RawCard string
	IsOwner bool
	Badge   badgeSnippet
}

func (s *site) agent(r *request) error {
	page, err := s.agentWithVersions(r, registry.Page{Limit: versionsOnPage})
	if err != nil {
		return err
	}
	agent := page.Agent.Agent
	if page.Examples, err = newExamples(agent, r.QueryParam("interface")); err != nil {
		return err
	}
	detail, err := s.Registry.Detail(r.ctx(), r.caller, agent.ID, registry.Page{Limit: 1})
	if err != nil {
		return err
	}
	if review := detail.Review; review != nil {
		page.Change = &wire.Version{Number: review.Number, SHA256: review.SHA256, Reasons: review.Reasons, Diff: review.Diff}
	}
	page.Chart = newChart(agent.Crawl.Recent)
	page.IsOwner = r.caller.Domain == agent.Domain
	if !card.ReportsSecret(agent.Findings) {
		raw, err := s.Registry.Card(r.ctx(), r.caller, agent.ID, agent.SHA256)
		if err != nil {
			return err
		}
		page.RawCard = indented(raw.Body)
	}
	page.Indexed = s.isPublic(agent)
	page.Canonical = agentURL(agent.ID)
	page.Done = r.confirmation()
	if page.Indexed {
		page.Badge = s.badgeSnippet(agent.ID)
	}
	return s.show(r, "agent", page)
}

func (s *site) history(r *request) error {
	page, err := s.agentWithVersions(r, registry.Page{Limit: versionsOnHistoryPage, Cursor: r.QueryParam("cursor")})
	if err != nil {
		return err
	}
	page.Title = "History of " + page.Title
	return s.show(r, "history", page)
}

func (s *site) agentWithVersions(r *request, versions registry.Page) (*agentView, error) {
	agent, err := s.Registry.Agent(r.ctx(), r.caller, r.Param("id"))
	if err != nil {
		return nil, err
	}
	page := &agentView{Agent: newProfile(agent)}
	page.frame = frame{Title: card.Cut(page.Agent.Name, 100) + " on " + agent.Domain, Description: page.Agent.Description, Section: "agents"}
	history, err := s.Registry.Versions(r.ctx(), r.caller, agent.ID, versions)
	page.Versions = history.Versions
	page.VersionCount = history.Total
	page.Pager = newPager(agentURL(agent.ID)+"/history", versions.Cursor, history.NextCursor)
	return page, err
}

// cardBytes serves the card to a session, which the API does not know.
func (s *site) cardBytes(r *request) error {
	raw, err := s.Registry.Card(r.ctx(), r.caller, r.Param("id"), r.QueryParam("sha256"))
	if err != nil {
		return err
	}
	return r.Blob(http.StatusOK, echo.MIMEApplicationJSON, raw.Body)
}

// indented returns a card laid out for reading, with its own order and escapes, or "" for one that is too large.
func indented(body []byte) string {
	if len(body) > maxShownCardBytes {
		return ""
	}
	value := jsontext.Value(strings.TrimPrefix(string(body), "\ufeff"))
	if value.Indent(jsontext.WithIndent("  ")) != nil || len(value) > maxIndentedCardBytes {
		return ""
	}
	return strings.ToValidUTF8(string(value), "\ufffd")
}
