package wire

// Sort is the order of a result.
type Sort string

// The orders. Ties are broken by first registration, which is also the order of relevance without text.
const (
	SortRelevance Sort = "relevance"
	SortName      Sort = "name"
	SortUpdated   Sort = "updated" // newest first
)

// FacetKeys are the keys whose values can be counted.
var FacetKeys = []Key{
	KeyTag, KeyCapability, KeyBinding, KeyProtocolVersion, KeyAuth, KeySignature, KeyProvider,
	KeyInputMode, KeyOutputMode, KeyDomainVerified, KeyHealth, KeyDomain, KeyVersion, KeySkill,
}

// Hit is an agent's summary in a search result.
type Hit struct {
	Agent
	Score         float64  `json:"score"`
	MatchedSkills []string `json:"matchedSkills"`
}

// FacetValue is one value of a key, with the number of matching agents that have it.
type FacetValue struct {
	// Value can be used in a filter.
	Value string `json:"value"`
	// Label is the publishers' spelling.
	Label string `json:"label"`
	Count int    `json:"count"`
}

// TagPage lists tags by falling count, then by value.
type TagPage struct {
	Tags       []FacetValue `json:"tags"`
	Total      int          `json:"total"`
	NextCursor string       `json:"nextCursor,omitempty"`
}
