package web

import (
	"encoding/xml"
	"net/http"
	"sync"
	"time"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/search"
)

const (
	// agentsInSitemap makes 200 files of a million agents. The protocol allows 50,000 files of 50,000 addresses.
	agentsInSitemap = 5000
	// sitemapLifetime is how long the places where the files start are kept, as finding them reads every agent.
	sitemapLifetime = 10 * time.Minute
)

type sitemapIndex struct {
	XMLName xml.Name       `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 sitemapindex"`
	Files   []sitemapEntry `xml:"sitemap"`
}

type sitemapFile struct {
	XMLName xml.Name       `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
	Pages   []sitemapEntry `xml:"url"`
}

type sitemapEntry struct {
	Address  string `xml:"loc"`
	Modified string `xml:"lastmod,omitempty"`
}

// sitemap divides the public agents, in order of registration, among files that each start at a cursor.
type sitemap struct {
	registry *registry.Registry
	fileSize int

	mu      sync.Mutex
	starts  []string
	foundAt time.Time
}

// walk gives each the agents of the file that starts at a cursor, and returns where the next one starts.
func (m *sitemap) walk(cursor string, each func(search.Hit)) (string, error) {
	for left := m.fileSize; left > 0; left -= wire.MaxLimit {
		found, err := m.registry.Search(auth.Caller{}, search.Query{Limit: min(left, wire.MaxLimit), Cursor: cursor})
		if err != nil {
			return "", err
		}
		for _, hit := range found.Hits {
			each(hit)
		}
		cursor = found.NextCursor
		if cursor == "" {
			break
		}
	}
	return cursor, nil
}

func (m *sitemap) fileStarts() ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.foundAt) < sitemapLifetime {
		return m.starts, nil
	}
	for starts := []string{""}; ; {
		next, err := m.walk(starts[len(starts)-1], func(search.Hit) {})
		if err != nil {
			return nil, err
		}
		if next == "" {
			m.starts = starts
			m.foundAt = time.Now()
			return starts, nil
		}
		starts = append(starts, next)
	}
}

func (s *site) sitemapIndex(r *request) error {
	starts, err := s.sitemap.fileStarts()
	if err != nil {
		return err
	}
	var index sitemapIndex
	for _, start := range starts {
		index.Files = append(index.Files, sitemapEntry{Address: s.origin + withParameter("/sitemap-agents.xml", "cursor", start)})
	}
	return r.XML(http.StatusOK, index)
}

func (s *site) sitemapFile(r *request) error {
	var file sitemapFile
	cursor := r.QueryParam("cursor")
	if cursor == "" {
		for _, path := range []string{"/", "/tags", "/publish", "/reference"} {
			file.Pages = append(file.Pages, sitemapEntry{Address: s.origin + path})
		}
	}
	_, err := s.sitemap.walk(cursor, func(hit search.Hit) {
		agent := hit.Decode(search.Basics)
		file.Pages = append(file.Pages, sitemapEntry{Address: s.origin + agentURL(agent.ID), Modified: stamp(agent.UpdatedAt)})
	})
	if err != nil {
		return err
	}
	return r.XML(http.StatusOK, file)
}

// robots keeps crawlers out of the endless combinations of filters.
func (s *site) robots(r *request) error {
	if s.Registry.IsPrivate() {
		return r.String(http.StatusOK, "User-agent: *\nDisallow: /\n")
	}
	return r.String(http.StatusOK, "User-agent: *\nDisallow: /*&\nDisallow: /curate\nDisallow: /signin\nSitemap: "+s.origin+"/sitemap.xml\n")
}
