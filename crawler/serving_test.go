package crawler_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func TestServingReportsWhatAPublisherShouldFix(t *testing.T) {
	var served atomic.Int32
	for name, test := range map[string]struct {
		arrange func(*simhost.Host)
		codes   string
	}{
		"well served":  {func(*simhost.Host) {}, ""},
		"both paths":   {func(h *simhost.Host) { h.SetFile(olderPath, acmeCard) }, ""},
		"paths differ": {func(h *simhost.Host) { h.SetFile(olderPath, simhost.Card("acme.test", "Old")) }, "serving-paths-differ"},
		"older path only": {func(h *simhost.Host) {
			h.Remove(newerPath)
			h.SetFile(olderPath, acmeCard)
		}, "serving-older-path-only"},
		"redirect": {func(h *simhost.Host) {
			h.Handle(newerPath, http.RedirectHandler("/card", http.StatusFound))
			h.SetFile("/card", acmeCard)
		}, "serving-redirect"},
		"text":         {func(h *simhost.Host) { h.SetHeader("Content-Type", "text/plain") }, "serving-content-type"},
		"no freshness": {func(h *simhost.Host) { h.SetHeader("Cache-Control", "") }, "serving-no-freshness"},
		"bare":         {func(h *simhost.Host) { h.Handle(newerPath, answerWith(200, string(acmeCard))) }, "serving-content-type serving-no-validators"},
		"ETag ignored": {func(h *simhost.Host) {
			file := simhost.File(acmeCard, time.Now())
			h.Handle(newerPath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				r.Header.Del("If-None-Match")
				file.ServeHTTP(w, r)
			}))
		}, "serving-no-304"},
		"built for each request": {func(h *simhost.Host) {
			h.Handle(newerPath, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				simhost.File(simhost.Card("acme.test", fmt.Sprint(served.Add(1))), time.Now()).ServeHTTP(w, r)
			}))
		}, "serving-body-varies"},
	} {
		t.Run(name, func(t *testing.T) {
			network, fetcher := startFetcher(t)
			host := network.Host("acme.test")
			host.SetCard(acmeCard)
			host.SetHeader("Cache-Control", "max-age=600")
			test.arrange(host)
			source := sourceAt(t, "acme.test")
			serving, findings := fetcher.Serving(t.Context(), source, mustFetch(t, fetcher, source))
			var codes []string
			for _, finding := range findings {
				codes = append(codes, finding.Code)
			}
			if !slices.Equal(codes, strings.Fields(test.codes)) {
				t.Errorf("got %v from %+v", codes, serving)
			}
			if test.codes == "" && (serving.Revalidation != wire.RevalidationWorks || *serving.FreshSeconds != 600 || serving.Bytes != len(acmeCard)) {
				t.Errorf("got %+v", serving)
			}
		})
	}
}
