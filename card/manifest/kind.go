package manifest

import (
	"regexp"
	"strings"
)

// AgentType is the media type that ARD gives an A2A card.
const AgentType = "application/a2a-agent-card+json"

type kind int

const (
	noKind kind = iota
	otherKind
	manifestKind
	agentKind
)

// Neither media type is registered yet, and each is met in several spellings.
var (
	agentType    = regexp.MustCompile(`^(?:application/(?:vnd\.|x-)?)?(?:a2a(?:[-_.]?agent)?(?:[-_.]?card)?|agent[-_.]?card)(?:\+json)?$`)
	manifestType = regexp.MustCompile(`^(?:application/(?:vnd\.|x-)?)?(?:ai[-_.]?catalog|ard(?:[-_.]?(?:manifest|catalog))?)(?:\+json)?$`)
)

func kindOf(entry object) kind {
	// The predecessor's name for the type is mediaType. Where an entry has both, a known type counts.
	return max(kindOfType(entry.text("type")), kindOfType(entry.text("mediaType")))
}

// IsAgentType reports whether a media type is any known spelling of an A2A card's.
func IsAgentType(mediaType string) bool { return kindOfType(mediaType) == agentKind }

func kindOfType(text string) kind {
	mediaType, parameters, _ := strings.Cut(strings.ToLower(text), ";")
	// In a query string, an unescaped plus arrives as a space.
	switch mediaType = strings.ReplaceAll(strings.TrimSpace(mediaType), " ", "+"); {
	case mediaType == "":
		return noKind
	case agentType.MatchString(mediaType), mediaType == "application/json" && strings.Contains(parameters, "a2a"):
		return agentKind
	case manifestType.MatchString(mediaType):
		return manifestKind
	}
	return otherKind
}
