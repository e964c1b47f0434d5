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

// historyView is an agent with one page of its versions.
type historyView struct {
	frame
	Agent profile
	wire.VersionPage
	Pager pager
}

func newHistoryView(agent wire.Agent, versions wire.VersionPage) historyView {
	profile := newProfile(agent)
	title := card.Cut(profile.Name, 100) + " on " + agent.Domain
	return historyView{frame: frame{Title: title, Description: profile.Description, Section: "agents"}, Agent: profile, VersionPage: versions}
}

func (s *site) history(r *request) error {
	agent, err := s.Registry.Agent(r.ctx(), r.caller, r.Param("id"))
	if err != nil {
		return err
	}
	cursor := r.QueryParam("cursor")
	versions, err := s.Registry.Versions(r.ctx(), r.caller, agent.ID, registry.Page{Limit: versionsOnHistoryPage, Cursor: cursor})
	if err != nil {
		return err
	}
	page := newHistoryView(agent, versions)
	page.Title = "History of " + page.Title
	page.Pager = newPager(agentURL(agent.ID)+"/history", cursor, page.NextCursor)
	return s.show(r, "history", &page)
}

type agentView struct {
	historyView
	Chart    chart
	Examples examples
	RawCard  string
	Badge    badgeSnippet
	Forms    forms
	// Review is the card that waits, for those who manage the agent.
	Review *review
}

func (s *site) agent(r *request) error {
	page, err := s.agentView(r, "")
	if err != nil {
		return err
	}
	return s.show(r, "agent", page)
}

// agentView builds an agent's page. Where the request is a form that was refused, refused is its action.
func (s *site) agentView(r *request, refused wire.Action) (*agentView, error) {
	detail, err := s.Registry.Detail(r.ctx(), r.caller, r.Param("id"), registry.Page{Limit: versionsOnPage})
	if err != nil {
		return nil, err
	}
	agent := detail.Agent
	page := &agentView{
		historyView: newHistoryView(agent, detail.Versions),
		Chart:       newChart(agent.Crawl.Recent),
		RawCard:     indented(detail.Card),
		Forms:       newForms(r, agent, agentURL(agent.ID)),
	}
	if refused != "" {
		page.Forms.keepTyped(r, refused)
	}
	if detail.Review != nil {
		page.Review = new(newReview(*detail.Review, page.Forms))
	}
	page.Canonical = agentURL(agent.ID)
	page.Indexed = s.isPublic(agent)
	if page.Indexed {
		page.Badge = s.badgeSnippet(agent.ID)
	}
	page.Examples, err = newExamples(page.Agent.Agent, r.QueryParam("interface"))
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

// indented returns a card laid out for reading, with its own order and escapes, or "" for one that is absent or too large.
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
