package web

import (
	"cmp"
	"encoding/xml"
	"net/http"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

const (
	feedPath    = "/feed.atom"
	feedEntries = 50
)

type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string      `xml:"id"`
	Title   string      `xml:"title"`
	Updated string      `xml:"updated"`
	Links   []atomLink  `xml:"link"`
	Author  string      `xml:"author>name"`
	Entries []atomEntry `xml:"entry"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Href string `xml:"href,attr"`
}

// atomEntry's title and summary have no type, which in Atom means plain text.
type atomEntry struct {
	ID      string   `xml:"id"`
	Title   string   `xml:"title"`
	Updated string   `xml:"updated"`
	Link    atomLink `xml:"link"`
	Author  string   `xml:"author>name"`
	Summary string   `xml:"summary"`
}

// feed lists the latest updated agents of a search.
func (s *site) feed(r *request) error {
	chosen, err := readSelection(r, feedPath)
	if err != nil {
		return err
	}
	found, err := s.Registry.Search(r.caller, search.Query{
		Text: chosen.query.Text, Filter: chosen.query.Filter, Sort: wire.SortUpdated, Limit: cmp.Or(chosen.query.Limit, feedEntries),
	})
	if err != nil {
		return err
	}
	self := s.origin + chosen.url()
	chosen.path = "/"
	feed := atomFeed{
		ID:      self,
		Title:   searchTitle(chosen.query.Text, chosen.chips()) + " · agentdex",
		Author:  s.PublicURL.Host,
		Updated: stamp(time.Unix(0, 0)),
		Links:   []atomLink{{"self", self}, {"alternate", s.origin + chosen.url()}},
	}
	for _, hit := range found.Hits {
		agent := hit.Decode(search.Basics)
		address := s.origin + agentURL(agent.ID)
		updated := stamp(agent.UpdatedAt)
		feed.Updated = max(feed.Updated, updated)
		feed.Entries = append(feed.Entries, atomEntry{
			ID: address, Title: agent.Name, Updated: updated, Link: atomLink{"alternate", address}, Author: agent.Domain, Summary: agent.Description,
		})
	}
	r.Response().Header().Set("Content-Type", "application/atom+xml; charset=utf-8")
	return r.XML(http.StatusOK, feed)
}
