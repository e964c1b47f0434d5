package manifest

import (
	"cmp"
	"regexp"
	"strings"
)

type kind int

const (
	otherKind kind = iota
	agentKind
	manifestKind
)

// Neither media type is registered yet, and each is met in several spellings.
var (
	agentType    = regexp.MustCompile(`^(?:application/(?:vnd\.|x-)?)?(?:a2a(?:[-_.]?agent)?(?:[-_.]?card)?|agent[-_.]?card)(?:\+json)?$`)
	manifestType = regexp.MustCompile(`^(?:application/(?:vnd\.|x-)?)?(?:ai[-_.]?catalog|ard(?:[-_.]?(?:manifest|catalog))?)(?:\+json)?$`)
)

func kindOf(entry object) kind {
	return cmp.Or(kindOfType(entry.text("type")), kindOfType(entry.text("mediaType")))
}

// IsAgentType reports whether a media type is any known spelling of an A2A card's.
func IsAgentType(mediaType string) bool { return kindOfType(mediaType) == agentKind }

func kindOfType(text string) kind {
	mediaType, parameters, _ := strings.Cut(strings.ToLower(text), ";")
	// In a query string, an unescaped plus arrives as a space.
	switch mediaType = strings.ReplaceAll(strings.TrimSpace(mediaType), " ", "+"); {
	case agentType.MatchString(mediaType), mediaType == "application/json" && strings.Contains(parameters, "a2a"):
		return agentKind
	case manifestType.MatchString(mediaType):
		return manifestKind
	}
	return otherKind
}
