package logging

import (
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"strings"
)

const omitted = "…"

var (
	address = regexp.MustCompile(`[A-Za-z][A-Za-z0-9+.-]*://(?:[^\s"\\]|\\[^\s"])+`)
	// query is one that follows a bare path or host, as in a message from Postgres.
	query = regexp.MustCompile(`\?[^\s"=]+=[^\s"]*`)
)

// hideSecrets works on every line, since errors from libraries quote the addresses that they were given.
func hideSecrets(_ []string, attr slog.Attr) slog.Attr {
	var text string
	switch attr.Value.Kind() {
	case slog.KindString:
		text = attr.Value.String()
	case slog.KindAny:
		text = fmt.Sprint(attr.Value.Any())
	default:
		return attr
	}
	if !strings.Contains(text, "://") && !strings.Contains(text, "?") {
		return attr
	}
	text = address.ReplaceAllStringFunc(text, originOnly)
	return slog.String(attr.Key, query.ReplaceAllString(text, "?"+omitted))
}

// originOnly drops the path too: that is where a chat service's webhook has its secret.
func originOnly(match string) string {
	text := strings.TrimRight(match, ".,:;)'")
	punctuation := match[len(text):]
	scheme, rest, _ := strings.Cut(text, "://")
	u, err := url.Parse(text)
	// An unescaped password can make a part of itself look like the host.
	if err != nil || u.User == nil && strings.Contains(rest, "@") || strings.Count(rest, "@") > 1 {
		return scheme + "://" + omitted + punctuation
	}
	origin := scheme + "://" + u.Host
	if strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		origin += "/" + omitted
	}
	return origin + punctuation
}
