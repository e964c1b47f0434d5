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

// Key is a property that agents can be filtered by. Its value is the query parameter's name.
type Key string

// The keys of index terms.
const (
	KeyTag             Key = "tag"
	KeySkill           Key = "skill"
	KeyCapability      Key = "capability"
	KeyInputMode       Key = "inputMode"
	KeyOutputMode      Key = "outputMode"
	KeyBinding         Key = "binding"
	KeyProtocolVersion Key = "protocolVersion"
	KeyAuth            Key = "auth"
	KeyExtension       Key = "extension"
	KeyProvider        Key = "provider"
	KeyDomain          Key = "domain"
	KeySignature       Key = "signature"
	KeyVersion         Key = "version"
	KeyDomainVerified  Key = "domainVerified"
	KeyHealth          Key = "health"
	KeyFeatured        Key = "featured"
	// KeyAudience says who may see an agent. No request can name it.
	KeyAudience Key = "audience"
)

// FilterKeys are the keys that a request may name.
var FilterKeys = []Key{
	KeyTag, KeySkill, KeyCapability, KeyInputMode, KeyOutputMode, KeyBinding, KeyProtocolVersion, KeyAuth,
	KeyExtension, KeyProvider, KeyDomain, KeySignature, KeyVersion, KeyDomainVerified, KeyHealth, KeyFeatured,
}

// Sizes of a page.
const (
	DefaultLimit = 20
	MaxLimit     = 100
)

// CardList is one page of accepted cards.
type CardList struct {
	Cards      []ListedCard `json:"cards"`
	Total      int          `json:"total"`
	NextCursor string       `json:"nextCursor,omitempty"`
}

// ListedCard is the accepted card of a listed agent, as it was served.
type ListedCard struct {
	ID   string `json:"id"`
	Body []byte `json:"bytes"`
}
