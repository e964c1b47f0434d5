package clienttest

import (
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentdex-project/agentdex/api/finder"
)

// Arguments are those of a tool.
type Arguments map[string]any

// Session connects the MCP Go SDK, until the test ends.
func (target Target) Session(t testing.TB) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "clienttest", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: target.BaseURL + "/mcp", HTTPClient: target.client()}, nil)
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	return session
}

// CallTool returns a tool's result, and the text of its content.
func CallTool(t testing.TB, session *mcp.ClientSession, name string, arguments Arguments) (*mcp.CallToolResult, string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	check(t, err)
	return result, result.Content[0].(*mcp.TextContent).Text
}

// Output returns the structured output of a call that must succeed.
func Output[T any](t testing.TB, session *mcp.ClientSession, name string, arguments Arguments) T {
	t.Helper()
	result, text := CallTool(t, session, name, arguments)
	if result.IsError {
		t.Fatalf("%s failed: %s", name, text)
	}
	return convert[T](t, result.StructuredContent)
}

// MCP checks each tool with the MCP Go SDK.
func (target Target) MCP(t *testing.T) {
	session := target.Session(t)
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		check(t, err)
		if names = append(names, tool.Name); tool.OutputSchema == nil || !tool.Annotations.ReadOnlyHint {
			t.Errorf("%s must be read-only and have an output schema", tool.Name)
		}
	}
	if slices.Sort(names); !slices.Equal(names, []string{"get_agent", "list_tags", "search_agents"}) {
		t.Errorf("the tools are %v", names)
	}
	found := target.wantFirst(t, Output[finder.Results](t, session, "search_agents", Arguments{"query": target.Query, "tag": []string{target.Tag}}))
	for _, id := range []string{found.ID, found.Identifier} {
		if got := Output[finder.Detail](t, session, "get_agent", Arguments{"id": id}).Agent; got.DisplayName != target.Name {
			t.Errorf("get_agent %s gave %+v", id, got)
		}
	}
	tags := Output[finder.Tags](t, session, "list_tags", Arguments{"prefix": target.Tag}).Tags
	if !slices.ContainsFunc(tags, func(tag finder.Count) bool { return tag.Value == target.Tag }) {
		t.Errorf("list_tags gave %v", tags)
	}
}
