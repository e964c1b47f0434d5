package probe

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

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
	endpoint, err := url.Parse(c.endpoint.URL)
	if err != nil {
		return judged(wire.HealthUnknown, "The endpoint's URL cannot be read.")
	}
	prefix := url.PathEscape(c.endpoint.Tenant)
	if c.isLegacy() {
		prefix = "v1"
	}
	base := endpoint.JoinPath(prefix)
	response, err := c.get(ctx, base.JoinPath("tasks", c.taskID))
	result := judge(response, err, c.recogniseREST)
	if result.health != wire.HealthNotA2A || response.Status != http.StatusNotFound {
		return result
	}
	if c.endpoint.Tenant != "" && !c.isLegacy() && c.servesTenantElsewhere(ctx, endpoint, prefix) {
		return judged(wire.HealthReachable, "The endpoint answered a request for a task, but not at %s, where clients put the tenant.", egress.Place(base))
	}
	if c.takesMessages(ctx, base) {
		return judged(wire.HealthReachable, "The endpoint has a route for messages, and none for tasks.")
	}
	return result
}

func (c call) get(ctx context.Context, address *url.URL) (*egress.Response, error) {
	header := http.Header{"Accept": {"application/json, application/a2a+json"}}
	return c.client.Do(ctx, c.request(http.MethodGet, address.String(), header, nil))
}

// servesTenantElsewhere tries the routes that the Python SDK has under a path prefix: without a tenant, and with it before the prefix.
func (c call) servesTenantElsewhere(ctx context.Context, endpoint *url.URL, tenant string) bool {
	bases := []*url.URL{endpoint}
	if strings.Trim(endpoint.Path, "/") != "" {
		root := url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host, Path: "/", RawQuery: endpoint.RawQuery}
		bases = append(bases, root.JoinPath(tenant, endpoint.EscapedPath()))
	}
	return slices.ContainsFunc(bases, func(base *url.URL) bool {
		response, err := c.get(ctx, base.JoinPath("tasks", c.taskID))
		return judge(response, err, c.recogniseREST).health == wire.HealthReachable
	})
}

// takesMessages asks with the wrong method, so that no message is sent.
func (c call) takesMessages(ctx context.Context, base *url.URL) bool {
	response, err := c.get(ctx, base.JoinPath("message:send"))
	return err == nil && response.Status == http.StatusMethodNotAllowed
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
