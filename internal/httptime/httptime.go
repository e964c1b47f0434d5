// Package httptime reads the spans of time in HTTP headers.
package httptime

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

// RetryAfter reads Retry-After in either of its forms. It gives 0 and false where there is none.
func RetryAfter(header http.Header, now time.Time) (time.Duration, bool) {
	if wait, ok := Seconds(header.Get("Retry-After")); ok {
		return wait, true
	}
	return Until(header, "Retry-After", now)
}

// Until measures to the date in a header from the server's own Date, so a wrong clock cancels out.
func Until(header http.Header, name string, now time.Time) (time.Duration, bool) {
	then, err := http.ParseTime(header.Get(name))
	if err != nil {
		return 0, false
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return max(then.Sub(now), 0), true
}

// Seconds reads a number of seconds, and caps one that is too large at 2^31, as RFC 9111 asks.
func Seconds(text string) (time.Duration, bool) {
	seconds, err := strconv.ParseUint(text, 10, 31)
	return time.Duration(seconds) * time.Second, err == nil || errors.Is(err, strconv.ErrRange)
}
