package catalog

import (
	"regexp"
	"strings"
)

type kind int

const (
	otherKind kind = iota
	agentKind
	catalogKind
)

// Neither media type is registered yet, and each is met in several spellings.
var (
	agentType   = regexp.MustCompile(`^(?:application/(?:vnd\.|x-)?)?(?:a2a(?:[-_.]?agent)?(?:[-_.]?card)?|agent[-_.]?card)(?:\+json)?$`)
	catalogType = regexp.MustCompile(`^(?:application/(?:vnd\.|x-)?)?(?:ai[-_.]?catalog|ard(?:[-_.]?(?:manifest|catalog))?)(?:\+json)?$`)
)

func kindOf(entry object) kind {
	for _, name := range []string{"type", "mediaType"} {
		mediaType, parameters, _ := strings.Cut(strings.ToLower(entry.text(name)), ";")
		switch mediaType = strings.TrimSpace(mediaType); {
		case agentType.MatchString(mediaType), mediaType == "application/json" && strings.Contains(parameters, "a2a"):
			return agentKind
		case catalogType.MatchString(mediaType):
			return catalogKind
		}
	}
	return otherKind
}
