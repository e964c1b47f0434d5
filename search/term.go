package search

import (
	"strings"

	"github.com/agentdex-project/agentdex/client/wire"
)

// Term is "key:value", with the value normalised.
type Term string

// The keys that ARD looks agents up by. No request to the REST API can name them.
const (
	// KeyIdentifier is the identifier that a publisher gave its agent, compared exactly.
	KeyIdentifier wire.Key = "identifier"
	// KeyPublisher is the domain in that identifier, where it is not the agent's own.
	KeyPublisher wire.Key = "publisher"
)

// Public is the term of every agent that is not private.
const Public Term = "audience:public"

// GroupTerm is the term of the private agents that a group may see.
func GroupTerm(group string) Term { return Term("audience:group:" + group) }

// Split returns a term's key and value.
func (t Term) Split() (wire.Key, string) {
	key, value, _ := strings.Cut(string(t), ":")
	return wire.Key(key), value
}

// Clause is met by an agent that has any of its terms.
type Clause []Term

// Filter is met by an agent that meets all of its clauses.
type Filter []Clause
