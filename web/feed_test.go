package web

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func decode[T any](p *page) (value T) {
	if err := xml.Unmarshal([]byte(p.hasStatus(http.StatusOK).body), &value); err != nil {
		p.fail("%v", err)
	}
	return value
}

func TestTheFeedFollowsASearchNewestFirst(t *testing.T) {
	c := start(t)
	c.publish("tides.example", "Tides", "sea")
	c.publish("ledger.example", "Ledger", "money")
	newest := c.publish("waves.example", "Waves & wind", "sea")
	page := c.visitor().get("/?tag=sea&sort=name").follow("Follow these agents")
	feed := decode[atomFeed](page)
	if len(feed.Entries) != 2 || feed.Entries[0].Title != "Waves & wind" || feed.Entries[0].Link.Href != c.url+agentURL(newest) || feed.Updated != feed.Entries[0].Updated {
		t.Errorf("the feed is %+v", feed)
	}
	if kind := page.Header.Get("Content-Type"); !strings.HasPrefix(kind, "application/atom+xml") {
		t.Errorf("its type is %s", kind)
	}
}

func TestTheSitemapNamesEveryAgentOnce(t *testing.T) {
	c := start(t)
	c.site.sitemap.fileSize = 2
	var want, got []string
	for i := range 5 {
		want = append(want, c.url+agentURL(c.publish(fmt.Sprintf("a%d.example", i), "Agent")))
	}
	v := c.visitor()
	v.get("/robots.txt").shows("Sitemap: " + c.url + "/sitemap.xml")
	files := decode[sitemapIndex](v.get("/sitemap.xml")).Files
	for _, file := range files {
		for _, entry := range decode[sitemapFile](v.get(strings.TrimPrefix(file.Address, c.url))).Pages {
			if v.get(strings.TrimPrefix(entry.Address, c.url)).hasStatus(http.StatusOK).lacks("noindex"); entry.Modified != "" {
				got = append(got, entry.Address)
			}
		}
	}
	if len(files) != 3 || !slices.Equal(got, want) {
		t.Errorf("%d files name %q, want 3 that name %q", len(files), got, want)
	}
}
