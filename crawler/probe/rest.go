package probe

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

var (
	// Web frameworks quote the path in their own 404, and it holds the word "tasks".
	echoedPath = regexp.MustCompile(`[^\s"]*/tasks\\?/[0-9a-f-]{36}`)
	// Before 1.0 the error body had no fixed shape.
	namesTask   = regexp.MustCompile(`(?i)task|-32001`)
	a2aErrorTag = regexp.MustCompile(`a2a-protocol\.org`)
)

func (c call) rest(ctx context.Context) verdict {
	prefix := url.PathEscape(c.endpoint.Tenant)
	if c.isLegacy() {
		prefix = "v1"
	}
	address, err := url.JoinPath(c.endpoint.URL, prefix, "tasks", c.taskID)
	if err != nil {
		return judged(wire.HealthUnknown, "The endpoint's URL cannot be read.")
	}
	header := http.Header{"Accept": {"application/json, application/a2a+json"}}
	response, err := c.client.Do(ctx, c.request(http.MethodGet, address, header, nil))
	return judge(response, err, c.recogniseREST)
}

func (c call) recogniseREST(response *egress.Response) (verdict, bool) {
	var answer struct {
		ID string `json:"id"`
	}
	switch {
	case json.Unmarshal(response.Body, &answer) != nil:
		return verdict{}, false
	case response.Status == http.StatusOK:
		return lookedUp, answer.ID == c.taskID
	case response.Status == http.StatusNotFound:
		return lookedUp, namesTask.Match(echoedPath.ReplaceAll(response.Body, nil))
	default:
		return judged(wire.HealthReachable, "The endpoint answered with an A2A error (HTTP %d).", response.Status), a2aErrorTag.Match(response.Body)
	}
}
