// Package rest holds the types, the server interface and the client that are generated from openapi.yaml.
package rest

import (
	"github.com/agentdex-project/agentdex/client/wire"
)

//go:generate go tool oapi-codegen -config oapi-codegen.yaml ../../openapi.yaml

// Hit is an agent's summary in a search result.
type Hit struct {
	wire.Agent
	Score         float64  `json:"score"`
	MatchedSkills []string `json:"matchedSkills"`
}

// Error returns the cause, so that a client can pass a problem on as an error.
func (p *Problem) Error() string { return p.Detail }
