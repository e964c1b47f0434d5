package web

import (
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry"
)

const reviewsOnPage = 10

var deskTabs = []link{
	{Label: "Queue", URL: "/curate"},
	{Label: "Failing", URL: "/curate/failing"},
	{Label: "Gone", URL: "/curate/gone"},
	{Label: "Suspended", URL: "/curate/suspended"},
	{Label: "Rejected", URL: "/curate/rejected"},
	{Label: "Delisted", URL: "/curate/delisted"},
	{Label: "Blocks", URL: "/curate/blocks"},
	{Label: "Audit log", URL: "/curate/audit"},
}

// desk is what the curators' pages share.
type desk struct {
	frame
	Tabs  []link
	Pager pager
	// Here is where this page's forms come back to.
	Here string
}

func newDesk(v *visit, address, nextCursor string) desk {
	d := desk{frame: frame{Title: "Curate", Section: "curate", Done: v.confirmation()}, Tabs: slices.Clone(deskTabs), Here: address}
	for i, tab := range d.Tabs {
		if tab.URL == v.Request().URL.Path {
			d.Tabs[i].Current, d.Title = true, tab.Label
		}
	}
	cursor := v.QueryParam("cursor")
	if cursor != "" {
		d.Here = withParameter(address, "cursor", cursor)
	}
	d.Pager = newPager(address, cursor, nextCursor)
	return d
}

type queueView struct {
	desk
	Total   int
	Reviews []review
}

type review struct {
	wire.ReviewItem
	Profile profile
}

func (s *site) queue(v *visit) error {
	found, err := s.Registry.Reviews(v.ctx(), v.caller, registry.Page{Limit: reviewsOnPage, Cursor: v.QueryParam("cursor")})
	if err != nil {
		return err
	}
	page := &queueView{desk: newDesk(v, "/curate", found.NextCursor), Total: found.Total}
	for _, item := range found.Reviews {
		page.Reviews = append(page.Reviews, review{ReviewItem: item, Profile: newProfile(item.Agent)})
	}
	return s.show(v, "queue", page)
}

type worklistView struct {
	desk
	List   wire.Worklist
	Total  int
	Agents []wire.Agent
}

func (s *site) worklist(v *visit) error {
	list := wire.Worklist(v.Param("list"))
	if !slices.Contains(wire.Worklists, list) {
		return errNoPage
	}
	found, err := s.Registry.Worklist(v.ctx(), v.caller, list, registry.Page{Cursor: v.QueryParam("cursor")})
	if err != nil {
		return err
	}
	return s.show(v, "worklist", &worklistView{desk: newDesk(v, "/curate/"+string(list), found.NextCursor), List: list, Total: found.Total, Agents: found.Agents})
}

type blocksView struct {
	desk
	Blocks []registry.Block
}

func (s *site) blocks(v *visit) error {
	found, err := s.Registry.Blocks(v.ctx(), v.caller, v.QueryParam("cursor"))
	if err != nil {
		return err
	}
	return s.show(v, "blocks", &blocksView{desk: newDesk(v, "/curate/blocks", found.NextCursor), Blocks: found.Blocks})
}

type auditView struct {
	desk
	Subject string
	Entries []auditRow
}

type auditRow struct {
	registry.AuditEntry
	// URL is the page of the entry's subject, where it has one.
	URL string
}

func (s *site) audit(v *visit) error {
	subject := strings.TrimSpace(v.QueryParam("subject"))
	found, err := s.Registry.Audit(v.ctx(), v.caller, subject, registry.Page{Limit: registry.MaxLimit / 2, Cursor: v.QueryParam("cursor")})
	if err != nil {
		return err
	}
	page := &auditView{desk: newDesk(v, withParameter("/curate/audit", "subject", subject), found.NextCursor), Subject: subject}
	for _, entry := range found.Entries {
		row := auditRow{AuditEntry: entry}
		switch kind, _, _ := strings.Cut(entry.Action, "."); kind {
		case "agent":
			row.URL = agentURL(entry.Subject)
		case "domain":
			row.URL = domainURL(entry.Subject)
		}
		page.Entries = append(page.Entries, row)
	}
	return s.show(v, "audit", page)
}
