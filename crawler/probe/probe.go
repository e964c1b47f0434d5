// Package probe asks an agent's endpoint for a task that does not exist, to learn whether it is alive and speaks A2A.
package probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

// Endpoint probes one interface, in its own binding and protocol version. It sends no credentials and no message.
func Endpoint(ctx context.Context, client *egress.Client, endpoint card.Interface, auth card.Auth, private bool) wire.Probe {
	c := call{client: client, endpoint: endpoint, private: private, taskID: uuid.NewString()}
	var result verdict
	switch endpoint.Binding {
	case card.BindingJSONRPC:
		result = c.jsonRPC(ctx)
	case card.BindingHTTPJSON:
		result = c.rest(ctx)
	case card.BindingGRPC:
		result = c.grpc(ctx)
	default:
		result = judged(wire.HealthUnknown, "The binding %q is not a standard one, so it is not probed.", egress.Printable(endpoint.Binding))
	}
	notEnforced := result.lookedUp && !card.AllowsAnonymous(auth.Requirements)
	return wire.Probe{Health: result.health, At: time.Now().UTC(), Detail: result.detail, AuthNotEnforced: notEnforced}
}

// call is one request for a task.
type call struct {
	client   *egress.Client
	endpoint card.Interface
	private  bool
	taskID   string
}

// isLegacy reports whether the endpoint speaks 0.3 or older.
func (c call) isLegacy() bool { return strings.HasPrefix(c.endpoint.ProtocolVersion, "0.") }

func (c call) request(method, url string, header http.Header, body []byte) egress.Request {
	// The header came with 1.0. A server reads its absence as 0.3, and refuses "0.2".
	if !c.isLegacy() {
		header.Set("A2A-Version", c.endpoint.ProtocolVersion)
	}
	return egress.Request{Method: method, URL: url, Header: header, Body: body, Private: c.private}
}

type verdict struct {
	health wire.Health
	detail string
	// lookedUp is set when the endpoint went as far as looking for the task. An earlier
	// refusal shows nothing about authentication, which may be checked after it.
	lookedUp bool
}

func judged(health wire.Health, format string, args ...any) verdict {
	return verdict{health: health, detail: fmt.Sprintf(format, args...)}
}

var lookedUp = verdict{health: wire.HealthReachable, detail: "The endpoint answered a request for a task that does not exist.", lookedUp: true}

// judge reads what is the same in every binding, and leaves the rest to recognise,
// which is false for an answer that is not in the binding's form.
func judge(response *egress.Response, err error, recognise func(*egress.Response) (verdict, bool)) verdict {
	if failure, ok := errors.AsType[*egress.Error](err); ok {
		if failure.Connect {
			return judged(wire.HealthUnreachable, "%s", failure.Message)
		}
		return judged(wire.HealthUnknown, "%s", failure.Message)
	}
	answered := func(health wire.Health, meaning string) verdict {
		return judged(health, "%s answered HTTP %d: %s.", response.Route(), response.Status, meaning)
	}
	switch {
	case crawler.IsBotChallenge(response):
		return answered(wire.HealthUnknown, "a bot challenge, which hides the agent from programs")
	case response.Status == http.StatusUnauthorized, response.Status == http.StatusForbidden:
		return answered(wire.HealthProtected, "it is alive and wants credentials")
	case response.Status == http.StatusPaymentRequired:
		return answered(wire.HealthProtected, "it is alive and wants payment")
	case response.Status == http.StatusTooManyRequests:
		return answered(wire.HealthUnknown, "it limited the probe's rate")
	}
	if result, ok := recognise(response); ok {
		return result
	}
	if response.Status >= http.StatusInternalServerError && response.Status != http.StatusNotImplemented {
		return answered(wire.HealthUnreachable, "the server or its gateway is failing")
	}
	return answered(wire.HealthNotA2A, "this is not an A2A answer")
}
