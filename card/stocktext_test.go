package card

import (
	"slices"
	"testing"
)

func TestDefaultTextOfFrameworksIsNoted(t *testing.T) {
	for members, want := range map[string][]string{
		`"name": "root_agent", "description": "An ADK Agent"`:                               {"/name", "/description"},
		`"name": "My Agent", "description": "An AI agent exposed as an A2A agent."`:         {"/name", "/description"},
		`"name": "Crew", "description": "A crew of 2 agents: Researcher, Writer"`:           {"/name", "/description"},
		`"skills": [{"name": "model", "description": "An LLM-based agent"}]`:                {"/skills/0/name", "/skills/0/description"},
		`"skills": ["a", {"name": "billing: model"}, {"description": "Tool: get_weather"}]`: {"/skills/1/name", "/skills/2/description"},
		`"name": "Crew Planner", "description": "An ADK agent for tides"`:                   nil,
		`"skills": [{"id": "model", "name": "Model a harbour"}]`:                            nil,
	} {
		var got []string
		for _, finding := range readEdited(t, members).Findings {
			if finding.Code == "default-text" && finding.Level == LevelNote {
				got = append(got, finding.Pointer)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v", members, got)
		}
	}
}
