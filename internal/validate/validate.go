// Package validate checks the texts that callers write.
package validate

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentdex-project/agentdex/internal/fault"
)

// Limits on what callers write, in characters.
const (
	MaxName   = 100
	MaxReason = 2000
)

// Text refuses what is too long or is not plain text.
func Text(what, text string, limit int) error {
	switch {
	case utf8.RuneCountInString(text) > limit:
		return fault.Errorf(fault.Invalid, "the %s is longer than the limit of %d characters", what, limit)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, func(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) }):
		return fault.Errorf(fault.Invalid, "the %s has control characters, or is not UTF-8", what)
	}
	return nil
}

// Required is Text for what may not be left out.
func Required(what, text string, limit int) error {
	if strings.TrimSpace(text) == "" {
		return fault.Errorf(fault.Invalid, "give a %s", what)
	}
	return Text(what, text, limit)
}

// Names checks a list of tags or groups.
func Names(what string, names []string) error {
	const most = 50
	if len(names) > most {
		return fault.Errorf(fault.Invalid, "there are more than the limit of %d %ss", most, what)
	}
	for _, name := range names {
		if err := Required(what, name, MaxName); err != nil {
			return err
		}
	}
	return nil
}

// IsWebURL reports whether a URL is one of HTTP or HTTPS, with a host and without a user name.
func IsWebURL(u *url.URL) bool {
	isHTTP := u.Scheme == "https" || u.Scheme == "http"
	return isHTTP && u.Host != "" && u.User == nil
}
