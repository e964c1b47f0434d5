package card

import "strings"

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

// Term is "key:value", with the value normalised.
type Term string

// Public is the term of every agent that is not private.
const Public Term = "audience:public"

// GroupTerm is the term of the private agents that a group may see.
func GroupTerm(group string) Term { return Term("audience:group:" + group) }

// Split returns a term's key and value.
func (t Term) Split() (Key, string) {
	key, value, _ := strings.Cut(string(t), ":")
	return Key(key), value
}

// Clause is met by an agent that has any of its terms.
type Clause []Term

// Filter is met by an agent that meets all of its clauses.
type Filter []Clause
