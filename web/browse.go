package web

import (
	"net/url"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

const (
	featuredOnHome = 6
	// maxWiderSearches bounds the work that an empty result causes.
	maxWiderSearches = 6
	popularTags      = 12
)

type browseView struct {
	frame
	IsHome bool
	// Domain is set on a domain's page.
	Domain       string
	DomainProven bool

	Path, Text string
	// Kept are the parameters that a new search carries over.
	Kept              []parameter
	Total             int
	Corrections       map[string]string
	Featured, Results []result
	Facets            []facet
	Chips             []chip
	Sorts             []link
	Pager             pager
	ClearURL, FeedURL string

	Wider       []widerSearch
	PopularTags []wire.FacetValue
}

// widerSearch is a way out of an empty result.
type widerSearch struct {
	Without, URL string
	Total        int
}

func (s *site) browse(r *request) error {
	chosen, err := readSelection(r, "/")
	if err != nil {
		return err
	}
	page, err := s.search(r, chosen)
	if err != nil {
		return err
	}
	page.IsHome = len(chosen.parameters) == 0 && chosen.query.Cursor == ""
	isTagPage := len(chosen.parameters) == 1 && chosen.parameters[0].Name == string(wire.KeyTag)
	page.Indexed = page.IsHome || isTagPage
	if page.IsHome {
		page.Title = "Find an A2A agent"
		featured, err := s.Registry.Search(r.caller, search.Query{Filter: only(wire.KeyFeatured, "true"), Sort: wire.SortUpdated, Limit: featuredOnHome})
		if err != nil {
			return err
		}
		page.Featured = newResults(featured.Hits)
	}
	return s.show(r, "browse", page)
}

func (s *site) domain(r *request) error {
	name, _ := url.PathUnescape(r.Param("domain"))
	domain, err := card.NormalizeHost(name)
	if err != nil {
		return errNoPage
	}
	chosen, err := readSelection(r, domainURL(domain))
	if err != nil {
		return err
	}
	onDomain := only(wire.KeyDomain, domain)
	chosen.query.Filter = append(chosen.query.Filter, onDomain...)
	page, err := s.search(r, chosen)
	if err != nil {
		return err
	}
	proven, err := s.Registry.Search(r.caller, search.Query{Filter: append(only(wire.KeyDomainVerified, "true"), onDomain...), Limit: 1})
	if err != nil {
		return err
	}
	page.Domain = domain
	page.DomainProven = proven.Total > 0
	page.Title = "Agents on " + domain
	page.Description = "The A2A agents whose cards are served by " + domain + "."
	page.Indexed = page.Total > 0 && len(chosen.parameters) == 0
	page.FeedURL = withParameter(page.FeedURL, "domain", domain)
	return s.show(r, "browse", page)
}

func only(key wire.Key, value string) search.Filter {
	return search.Filter{{search.NewTerm(key, value)}}
}

func (s *site) search(r *request, chosen selection) (*browseView, error) {
	found, err := s.Registry.Search(r.caller, chosen.query)
	if err != nil {
		return nil, err
	}
	defer found.Release()
	feed := chosen.without(func(p parameter) bool { return !p.isFilter() && p.Name != "q" })
	feed.path = feedPath
	page := &browseView{
		frame:       frame{Section: "agents", HasSearch: true},
		Path:        chosen.path,
		Text:        chosen.query.Text,
		Kept:        chosen.without(named("q")).parameters,
		Total:       found.Total,
		Results:     newResults(found.Hits),
		Corrections: found.Corrections,
		Facets:      chosen.facets(found.Facets),
		Chips:       chosen.chips(),
		Sorts:       chosen.sorts(),
		Pager:       newPager(chosen.url(), chosen.query.Cursor, found.NextCursor),
		ClearURL:    chosen.without(parameter.isFilter).url(),
		FeedURL:     feed.url(),
	}
	page.Title = searchTitle(page.Text, page.Chips)
	if found.Total > 0 {
		return page, nil
	}
	if page.Wider, err = s.widerSearches(r, chosen); err != nil {
		return nil, err
	}
	popular, err := s.Registry.Tags(r.caller, search.TagQuery{Limit: popularTags})
	page.PopularTags = popular.Tags
	return page, err
}

func searchTitle(text string, chips []chip) string {
	var parts []string
	if text != "" {
		parts = append(parts, "“"+card.Plain(text)+"”")
	}
	for _, chip := range chips {
		parts = append(parts, chip.String())
	}
	if parts == nil {
		return "All agents"
	}
	return card.Cut("Agents for "+strings.Join(parts, ", "), 100)
}

// widerSearches tries an empty search without its words, and without each of its filters.
func (s *site) widerSearches(r *request, chosen selection) (wider []widerSearch, err error) {
	for _, p := range chosen.parameters[:min(len(chosen.parameters), maxWiderSearches)] {
		query := search.Query{Text: chosen.query.Text, Filter: slices.Clone(chosen.query.Filter), Limit: 1}
		option := widerSearch{URL: chosen.without(p.is).url()}
		switch {
		case p.Name == "q":
			query.Text = ""
			option.Without = "the search words"
		case p.isFilter():
			dropped, err := search.ParseFilter(url.Values{p.Name: {p.Value}})
			if err != nil {
				return nil, err
			}
			query.Filter = slices.DeleteFunc(query.Filter, func(clause search.Clause) bool { return slices.Equal(clause, dropped[0]) })
			option.Without = "“" + chosen.chip(p).String() + "”"
		default:
			continue
		}
		found, err := s.Registry.Search(r.caller, query)
		if err != nil {
			return nil, err
		}
		if option.Total = found.Total; option.Total > 0 {
			wider = append(wider, option)
		}
	}
	return wider, nil
}

type tagsView struct {
	frame
	wire.TagPage
	Prefix string
	Pager  pager
}

func (s *site) tags(r *request) error {
	values, err := readQuery(r)
	if err != nil {
		return err
	}
	page := &tagsView{frame: frame{Title: "Tags", Section: "tags"}, Prefix: values.Get("prefix")}
	page.TagPage, err = s.Registry.Tags(r.caller, search.TagQuery{Prefix: page.Prefix, Cursor: values.Get("cursor"), Limit: wire.MaxLimit})
	if err != nil {
		return err
	}
	page.Indexed = page.Prefix == ""
	page.Pager = newPager(withParameter("/tags", "prefix", page.Prefix), values.Get("cursor"), page.NextCursor)
	return s.show(r, "tags", page)
}
