package probe

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

const (
	rpcTaskNotFound   = -32001
	rpcMethodNotFound = -32601
)

// The specification gives JSON-RPC no code for a refused caller, so each server picks its own and only the words tell.
var wantsCredentials = regexp.MustCompile(`(?i)authenticat|authori[sz]|forbidden|(permission|access) denied|api.?key`)

type rpcRequest struct {
	JSONRPC string    `json:"jsonrpc"`
	ID      string    `json:"id"`
	Method  string    `json:"method"`
	Params  rpcParams `json:"params"`
}

type rpcParams struct {
	ID     string `json:"id"`
	Tenant string `json:"tenant,omitempty"`
}

type rpcResponse struct {
	JSONRPC string          `json:"jsonrpc"`
	Result  json.RawMessage `json:"result"`
	Error   *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

func (c call) jsonRPC(ctx context.Context) verdict {
	request := rpcRequest{JSONRPC: "2.0", ID: c.taskID, Method: "GetTask", Params: rpcParams{ID: c.taskID, Tenant: c.endpoint.Tenant}}
	if c.isLegacy() {
		request.Method, request.Params.Tenant = "tasks/get", ""
	}
	body, _ := json.Marshal(request) // Strings always encode.
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	response, err := c.client.Do(ctx, c.request(http.MethodPost, c.endpoint.URL, header, body))
	return judge(response, err, func(response *egress.Response) (verdict, bool) {
		var answer rpcResponse
		if json.Unmarshal(response.Body, &answer) != nil || answer.JSONRPC != "2.0" || answer.Error == nil && answer.Result == nil {
			return verdict{}, false
		}
		return answer.verdict(request.Method), true
	})
}

func (r rpcResponse) verdict(method string) verdict {
	switch {
	case r.Error == nil:
		return lookedUp
	case wantsCredentials.MatchString(r.Error.Message):
		return judged(wire.HealthProtected, "The endpoint is alive and wants credentials (JSON-RPC error %d).", r.Error.Code)
	case r.Error.Code == rpcTaskNotFound:
		return lookedUp
	case r.Error.Code == rpcMethodNotFound:
		return judged(wire.HealthNotA2A, "The endpoint speaks JSON-RPC, but lacks the method %s of the protocol version that the card names.", method)
	default:
		return judged(wire.HealthReachable, "The endpoint answered %s with JSON-RPC error %d.", method, r.Error.Code)
	}
}
