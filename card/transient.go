package card

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

const maxTransientBytes = 128

// transientKind is a sort of member that a server writes afresh. Both its name and its value must fit.
type transientKind struct{ name, value *regexp.Regexp }

// The names are in lower case, with a space between their words.
var transientKinds = []transientKind{
	{
		name: regexp.MustCompile(`(?:^| )(?:time ?stamp|ts|now|iat|heartbeat|(?:server|current|system) (?:time|date)|as of|` +
			`(?:updated?|modified|generated|generation|created|issued|served|rendered|fetched|retrieved|refreshed|checked|check|seen|cached|synced|built|build|started|start|boot)` +
			`(?: (?:at|on|time|date))?|last(?:updated?|modified|seen|checked))(?: (?:utc|iso|ms|unix|epoch))?$|^(?:time|date|datetime)$`),
		value: regexp.MustCompile(`^(?:\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d[\d:.,]* ?(?:Z|UTC|GMT|[+-][\d:]+)?(?: UTC)?)?|` +
			`\w{3},? (?:\d\d \w{3} \d{4} [\d:]{8} [\w+-]+|\w{3} [ \d]\d [\d:]{8} \d{4})|1\d{9}(?:\d{3}){0,3}(?:\.\d+)?|1\.\d+[eE]\+?(?:0?9|12))$`),
	},
	{
		name:  regexp.MustCompile(`(?:^| )(?:nonce|etag|traceparent|(?:request|req|response|trace|span|correlation|instance|boot|run) ?id|pid)$`),
		value: regexp.MustCompile(`^(?:[\w"+/=.-]+(?::\w)?)+$`),
	},
	{
		name: regexp.MustCompile(`(?:^| )(?:up ?time|(?:request|hit|fetch|view) count(?:er)?|requests served|counter|hits)` +
			`(?: (?:s|sec|secs|seconds|ms|millis|minutes|hours))?$`),
		value: regexp.MustCompile(`^(?:[\d.:]+ ?(?:[dhms]|ms|days?|hours?|minutes?|seconds?)?,? ?)+$`),
	},
}

var (
	wordStart = regexp.MustCompile(`([a-z\d])([A-Z])`)
	// termWords make a member one of the publisher's terms, whatever else its name says.
	termWords = []string{"expiry", "expires", "expiration", "valid", "effective", "until", "deadline", "sunset", "version", "payee", "max", "min", "limit"}
	// promise is in the path of an uptime that is promised, and not measured.
	promise = regexp.MustCompile(`(?i:\bsl[ao]|guarantee|service_?level|commitment)`)
)

func isTransient(path, name string, v *jsontree.Value) bool {
	if v.Kind != jsontree.String && v.Kind != jsontree.Number {
		return false
	}
	if len(v.Text) > maxTransientBytes || len(name) > maxTransientBytes {
		return false
	}
	fits := slices.ContainsFunc(transientKinds, func(kind transientKind) bool {
		return kind.value.MatchString(v.Text) && kind.name.MatchString(spaced(name))
	})
	if !fits || promise.MatchString(path) {
		return false
	}
	// A skill's id is no part of what its member is called.
	path = path[strings.LastIndexByte(path, ']')+1:]
	return !slices.ContainsFunc(strings.Fields(spaced(path)), func(word string) bool { return slices.Contains(termWords, word) })
}

// spaced turns lastUpdated and x-last_updated into "last updated" and "x last updated".
func spaced(name string) string {
	name = strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2"))
	return strings.Join(strings.FieldsFunc(name, func(c rune) bool { return strings.ContainsRune("_-.:$@ ", c) }), " ")
}
