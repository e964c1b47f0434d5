package httpmsg_test

import (
	"testing"

	"github.com/agentdex-project/agentdex/api/ard"
	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/internal/expect"
	"github.com/agentdex-project/agentdex/internal/fault"
)

func TestQuerysErrorNamesTheFieldAndWhatItTakes(t *testing.T) {
	for body, says := range map[string]string{
		`null`:                            "must be a JSON object",
		`{"size": 1}`:                     `"/size": the valid ones are limit, filter`,
		`{"limit": 1.5}`:                  `"/limit" must be a whole number`,
		`{"limit": 1, "limit": 2}`:        `"/limit" is given twice`,
		`{"filter": {"a.b": 7}}`:          `"/filter/a.b" must be an array`,
		`{"filter": {"a.b": ["x", [7]]}}`: `"/filter/a.b`,
		`{"filter": {"a.b": ["\ud800"]}}`: "not valid JSON",
		`{"limit": 1} {}`:                 "trailing data",
	} {
		var request struct {
			Limit  int                   `json:"limit"`
			Filter map[string]ard.Values `json:"filter"`
		}
		expect.Fault(t, httpmsg.Query.Decode([]byte(body), &request), fault.Invalid, says)
	}
}
