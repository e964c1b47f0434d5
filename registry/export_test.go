package registry

import "testing"

// LimitAgents lowers the most agents that a registry holds, for a test that does not run in parallel.
func LimitAgents(t *testing.T, limit int) {
	before := maxAgents
	maxAgents = limit
	t.Cleanup(func() { maxAgents = before })
}
