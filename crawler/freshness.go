// Package crawler fetches agent cards conditionally, and decides when to fetch them again.
package crawler

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pquerna/cachecontrol/cacheobject"
)

// Freshness returns how much longer a response received now stays fresh, by RFC 9111, for a
// private cache. It is false when the headers say nothing, or Cache-Control cannot be read.
func Freshness(header http.Header, now time.Time) (time.Duration, bool) {
	lifetime, ok := freshnessLifetime(header, now)
	age, _ := deltaSeconds(header.Get("Age"))
	return max(lifetime-age, 0), ok
}

func freshnessLifetime(header http.Header, now time.Time) (time.Duration, bool) {
	directives, err := cacheobject.ParseResponseCacheControl(strings.Join(header.Values("Cache-Control"), ","))
	switch {
	case err != nil:
		return 0, false
	case directives.NoStore, directives.NoCachePresent && len(directives.NoCache) == 0:
		return 0, true
	case directives.MaxAge >= 0:
		return time.Duration(directives.MaxAge) * time.Second, true
	case header.Get("Expires") == "":
		return 0, false
	}
	// An Expires that is no date, such as "0", means already expired.
	lifetime, _ := until(header, "Expires", now)
	return lifetime, true
}

// retryAfter reads Retry-After in either of its forms; it is 0 when absent.
func retryAfter(header http.Header, now time.Time) time.Duration {
	wait, ok := deltaSeconds(header.Get("Retry-After"))
	if !ok {
		wait, _ = until(header, "Retry-After", now)
	}
	return wait
}

// until measures to the date in a header from the server's own Date, so a wrong clock cancels out.
func until(header http.Header, name string, now time.Time) (time.Duration, bool) {
	then, err := http.ParseTime(header.Get(name))
	if err != nil {
		return 0, false
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return max(then.Sub(now), 0), true
}

// deltaSeconds caps a number that is too large at 2^31, as RFC 9111 asks.
func deltaSeconds(text string) (time.Duration, bool) {
	seconds, err := strconv.ParseUint(text, 10, 31)
	return time.Duration(seconds) * time.Second, err == nil || errors.Is(err, strconv.ErrRange)
}
