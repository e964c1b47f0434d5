package crawler_test

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/crawler"
)

func headerOf(lines ...string) http.Header {
	header := http.Header{}
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ": ")
		header.Add(name, value)
	}
	return header
}

func TestFreshnessFollowsRFC9111(t *testing.T) {
	const silent = -1
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for lines, seconds := range map[string]time.Duration{
		"":                                      silent,
		"Cache-Control: public":                 silent,
		"Cache-Control: max-age=soon":           silent,
		"Cache-Control: max-age=600":            600,
		"Cache-Control: Max-Age=600":            600,
		"Cache-Control: max-age=0":              0,
		"Cache-Control: no-store":               0,
		"Cache-Control: no-cache, max-age=600":  0,
		"Cache-Control: s-maxage=9, max-age=60": 60,

		"Cache-Control: max-age=60, stale-while-revalidate":      60,
		"Cache-Control: s-maxage=, stale-if-error=x, max-age=60": 60,
		`Cache-Control: x="a, no-store", max-age="60"`:           60,
		`Cache-Control: no-cache="Set-Cookie", max-age=60`:       60,
		"Cache-Control: public; max-age=60":                      60,
		"Cache-Control: max-age=60, max-age=9":                   60,
		"Cache-Control: max-age=soon, no-store":                  0,
		"Cache-Control: max-age=soon|Expires: 0":                 0,

		"Cache-Control: private|Cache-Control: max-age=600":    600,
		"Cache-Control: max-age=600|Age: 100":                  500,
		"Cache-Control: max-age=600|Age: 99999999999999999999": 0,
		"Cache-Control: max-age=600|Age: -5":                   600,
		"Cache-Control: max-age=99999999999999999999":          1<<31 - 1,
		"Cache-Control: max-age=600|Expires: 0":                600,

		"Expires: 0":                             0,
		"Expires: Thu, 01 Jan 2026 13:00:00 GMT": 3600,
		"Expires: Thu, 01 Jan 2026 09:10:00 GMT|Date: Thu, 01 Jan 2026 09:00:00 GMT": 600,
	} {
		got, ok := crawler.Freshness(headerOf(strings.Split(lines, "|")...), now)
		if ok != (seconds != silent) || got != max(seconds, 0)*time.Second {
			t.Errorf("%q: got %s, %t", lines, got, ok)
		}
	}
}

func TestNextPollSpreadsOverTheRightWindow(t *testing.T) {
	const minute = time.Minute
	policy := crawler.Policy{Min: 10 * minute, Default: 60 * minute, Max: 2000 * minute}
	fresh := func(seconds string) http.Header { return headerOf("Cache-Control: max-age=" + seconds) }
	later := headerOf("Date: Thu, 01 Jan 2026 09:00:00 GMT", "Retry-After: Thu, 01 Jan 2026 10:40:00 GMT")
	for name, test := range map[string]struct {
		last     crawler.Outcome
		from, to time.Duration
	}{
		"no headers":             {crawler.Outcome{}, 54, 60},
		"fresh on a 304":         {crawler.Outcome{Status: 304, Header: fresh("6000")}, 90, 100},
		"on the lower clamp":     {crawler.Outcome{Header: fresh("0")}, 10, 11},
		"on the upper clamp":     {crawler.Outcome{Header: fresh("9999999")}, 1800, 2000},
		"unlisted":               {crawler.Outcome{Unlisted: true, Header: fresh("60")}, 1296, 1440},
		"just registered":        {crawler.Outcome{First: true, Header: fresh("6000")}, 10, 100},
		"first failure":          {crawler.Outcome{Failures: 1, Status: 404, Header: fresh("6000")}, 10, 11},
		"third failure":          {crawler.Outcome{Failures: 3}, 36, 40},
		"endless failures":       {crawler.Outcome{Failures: 9999}, 1800, 2000},
		"Retry-After":            {crawler.Outcome{Failures: 1, Status: 429, Header: headerOf("Retry-After: 6000")}, 100, 110},
		"Retry-After as a date":  {crawler.Outcome{Failures: 1, Status: 503, Header: later}, 100, 110},
		"Retry-After on a 404":   {crawler.Outcome{Failures: 1, Status: 404, Header: later}, 10, 11},
		"Retry-After too short":  {crawler.Outcome{Failures: 3, Status: 429, Header: headerOf("Retry-After: 1")}, 36, 40},
		"Retry-After beyond Max": {crawler.Outcome{Failures: 1, Status: 429, Header: headerOf("Retry-After: 99999999999")}, 2000, 2000},
	} {
		from, to := test.from*minute, test.to*minute
		lowest, highest := to, from
		for range 2000 {
			wait := policy.NextPoll(test.last)
			lowest, highest = min(lowest, wait), max(highest, wait)
		}
		if lowest < from || highest > to || highest-lowest < (to-from)*8/10 {
			t.Errorf("%s: from %s to %s, want %s to %s", name, lowest, highest, from, to)
		}
	}
}

func TestNextPollStaysWithinItsBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	duration := func() time.Duration { return time.Duration(random.Int64N(1 << random.IntN(50))) }
	headers := []http.Header{nil, headerOf("Cache-Control: max-age=0"), headerOf("Cache-Control: max-age=99999999999"), headerOf("Retry-After: 900")}
	for range 20000 {
		policy := crawler.Policy{Min: duration(), Default: duration()}
		policy.Max = policy.Min + duration()
		last := crawler.Outcome{
			Header: headers[random.IntN(len(headers))], Status: []int{200, 429}[random.IntN(2)],
			Failures: random.IntN(2) * random.IntN(100), Unlisted: random.IntN(4) == 0, First: random.IntN(4) == 0,
		}
		if wait := policy.NextPoll(last); wait < policy.Min || wait > policy.Max {
			t.Fatalf("%+v after %+v: got %s", policy, last, wait)
		}
	}
}

func TestKeySetIsCheckedWithinAnHourWhateverThePolicy(t *testing.T) {
	slow := crawler.Policy{Min: 2 * time.Hour, Default: 12 * time.Hour, Max: 24 * time.Hour}
	quick := crawler.Policy{Min: time.Second, Default: 2 * time.Second, Max: 3 * time.Second}
	for _, test := range []struct {
		policy           crawler.Policy
		lifetime         time.Duration
		stated           bool
		earliest, latest time.Duration
	}{
		{crawler.DefaultPolicy, 0, true, 5 * time.Minute, 330 * time.Second},
		{crawler.DefaultPolicy, 0, false, 54 * time.Minute, time.Hour},
		{crawler.DefaultPolicy, 24 * time.Hour, true, 54 * time.Minute, time.Hour},
		{slow, 0, true, time.Hour, time.Hour},
		{quick, time.Hour, true, 2700 * time.Millisecond, 3 * time.Second},
	} {
		for range 100 {
			if wait := test.policy.NextKeyCheck(test.lifetime, test.stated); wait < test.earliest || wait > test.latest {
				t.Fatalf("%+v: got %v", test, wait)
			}
		}
	}
}
