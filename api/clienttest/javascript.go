package clienttest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/agentdex-project/agentdex/api/finder"
)

// JavaScript checks the registry with @a2a-js/sdk and @modelcontextprotocol/sdk. interop is that folder's path.
func (target Target) JavaScript(t *testing.T, interop string) {
	for script, ways := range map[string][]string{"a2a-client.mjs": {"JSONRPC", "HTTP+JSON"}, "mcp-client.mjs": {"search_agents", "get_agent"}} {
		t.Run(script, func(t *testing.T) {
			command := exec.CommandContext(t.Context(), "node", filepath.Join(interop, script), target.BaseURL, target.Query)
			command.Env, command.Stderr = append(os.Environ(), "AGENTDEX_TOKEN="+target.Token), t.Output()
			output, err := command.Output()
			if err != nil {
				t.Fatalf("node: %v; has `npm ci` been run in interop/?", err)
			}
			var results map[string]finder.Results
			check(t, json.Unmarshal(output, &results))
			for _, way := range ways {
				target.wantFirst(t, results[way])
			}
		})
	}
}
