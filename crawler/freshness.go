// Package crawler fetches agent cards conditionally, and decides when to fetch them again.
package crawler

import (
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/agentdex-project/agentdex/internal/httptime"
)

// Freshness returns how much longer a response received now stays fresh, by RFC 9111, for a
// private cache. It is false when the headers say nothing that can be read.
func Freshness(header http.Header, now time.Time) (time.Duration, bool) {
	lifetime, ok := freshnessLifetime(header, now)
	age, _ := httptime.Seconds(header.Get("Age"))
	return max(lifetime-age, 0), ok
}

func freshnessLifetime(header http.Header, now time.Time) (time.Duration, bool) {
	var maxAge time.Duration
	hasMaxAge := false
	for _, match := range cacheDirective.FindAllStringSubmatch(strings.Join(header.Values("Cache-Control"), ","), -1) {
		name, argument := strings.ToLower(match[1]), strings.Trim(match[2], `"`)
		switch {
		// With an argument, no-cache is only about the headers that it names.
		case name == "no-store", name == "no-cache" && argument == "":
			return 0, true
		case name == "max-age" && !hasMaxAge:
			maxAge, hasMaxAge = httptime.Seconds(argument)
		}
	}
	if hasMaxAge {
		return maxAge, true
	}
	// An Expires that is no date, such as "0", means already expired.
	lifetime, _ := httptime.Until(header, "Expires", now)
	return lifetime, header.Get("Expires") != ""
}

// cacheDirective finds each directive on its own, so that one which cannot be read does not spoil the others.
var cacheDirective = regexp.MustCompile(`([^\s,;="]+)(?:\s*=\s*("(?:[^"\\]|\\.)*"|[^\s,;]*))?`)
