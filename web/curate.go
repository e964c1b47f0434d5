package web

import (
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry"
)

const reviewsOnPage = 10

var curatorTabs = []link{
	{Label: "Queue", URL: "/curate"},
	{Label: "Failing", URL: "/curate/failing"},
	{Label: "Gone", URL: "/curate/gone"},
	{Label: "Suspended", URL: "/curate/suspended"},
	{Label: "Rejected", URL: "/curate/rejected"},
	{Label: "Delisted", URL: "/curate/delisted"},
	{Label: "Blocks", URL: blocksPath},
	{Label: "Audit log", URL: "/curate/audit"},
}

// curatorPage is what the curators' pages share.
type curatorPage struct {
	frame
	Tabs  []link
	Pager pager
	// Next is this page's address, which its forms lead back to.
	Next string
}

func newCuratorPage(r *request, address, nextCursor string) curatorPage {
	page := curatorPage{frame: frame{Title: "Curate", Section: "curate"}, Tabs: slices.Clone(curatorTabs), Next: address}
	path, _, _ := strings.Cut(address, "?")
	for i, tab := range page.Tabs {
		if tab.URL == path {
			page.Tabs[i].Current = true
			page.Title = tab.Label
		}
	}
	cursor := r.QueryParam("cursor")
	if cursor != "" {
		page.Next = withParameter(address, "cursor", cursor)
	}
	page.Pager = newPager(address, cursor, nextCursor)
	return page
}

type queueView struct {
	curatorPage
	Total   int
	Reviews []review
}

func (s *site) queue(r *request) error {
	found, err := s.Registry.Reviews(r.ctx(), r.caller, registry.Page{Limit: reviewsOnPage, Cursor: r.QueryParam("cursor")})
	if err != nil {
		return err
	}
	page := &queueView{curatorPage: newCuratorPage(r, "/curate", found.NextCursor), Total: found.Total}
	for _, item := range found.Reviews {
		page.Reviews = append(page.Reviews, newReview(item, newForms(r, item.Agent, page.Next)))
	}
	return s.show(r, "queue", page)
}

type worklistView struct {
	curatorPage
	List  wire.Worklist
	Total int
	Rows  []worklistRow
}

type worklistRow struct {
	wire.Agent
	Forms forms
}

func (s *site) worklist(r *request) error {
	list := wire.Worklist(r.Param("list"))
	if !slices.Contains(wire.Worklists, list) {
		return errNoPage
	}
	found, err := s.Registry.Worklist(r.ctx(), r.caller, list, registry.Page{Cursor: r.QueryParam("cursor")})
	if err != nil {
		return err
	}
	page := &worklistView{curatorPage: newCuratorPage(r, "/curate/"+string(list), found.NextCursor), List: list, Total: found.Total}
	for _, agent := range found.Agents {
		page.Rows = append(page.Rows, worklistRow{Agent: agent, Forms: newForms(r, agent, page.Next)})
	}
	return s.show(r, "worklist", page)
}

type auditView struct {
	curatorPage
	Subject string
	Entries []auditRow
}

type auditRow struct {
	wire.AuditEntry
	// URL is the page of the entry's subject, where it has one.
	URL string
}

func (s *site) audit(r *request) error {
	subject := strings.TrimSpace(r.QueryParam("subject"))
	found, err := s.Registry.Audit(r.ctx(), r.caller, subject, registry.Page{Limit: wire.MaxLimit / 2, Cursor: r.QueryParam("cursor")})
	if err != nil {
		return err
	}
	page := &auditView{curatorPage: newCuratorPage(r, withParameter("/curate/audit", "subject", subject), found.NextCursor), Subject: subject}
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
	return s.show(r, "audit", page)
}
