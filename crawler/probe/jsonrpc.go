package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

const (
	rpcTaskNotFound        = -32001
	rpcUnsupported         = -32004
	rpcVersionNotSupported = -32009
	rpcMethodNotFound      = -32601
)

var (
	// The specification gives JSON-RPC no code for a refused caller, so each server picks its own and only the words tell.
	wantsCredentials = regexp.MustCompile(`(?i)authenticat|authori[sz]|forbidden|(permission|access) denied|api.?key`)
	// MCP's transport refuses a request in these words before it reads the id.
	mcpRefusal = regexp.MustCompile(`(?i)text/event-stream|session|not initialized|\bmcp\b`)
)

const mcpInitialize = `{"jsonrpc":"2.0","id":1,"method":"initialize",` +
	`"params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"agentdex","version":"1"}}}`

var mcpServer = judged(wire.HealthNotA2A, "The endpoint answers as an MCP server does, and not as an A2A agent.")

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
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result"`
	Error   *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

func (c call) jsonRPC(ctx context.Context) verdict {
	method := "tasks/get"
	params := rpcParams{ID: c.taskID}
	if !c.isLegacy() {
		method = "GetTask"
		params.Tenant = c.endpoint.Tenant
	}
	body, _ := json.Marshal(rpcRequest{JSONRPC: "2.0", ID: c.taskID, Method: method, Params: params}) // Strings always encode.
	response, err := c.post(ctx, "application/json", body)
	return judge(response, err, func(response *egress.Response) (verdict, bool) {
		var answer rpcResponse
		if json.Unmarshal(response.Body, &answer) != nil || answer.JSONRPC != "2.0" {
			return verdict{}, false
		}
		if answer.Error == nil {
			return lookedUp, answer.Result != nil
		}
		return c.judgeRPCError(ctx, method, response.Status, answer), true
	})
}

func (c call) post(ctx context.Context, accept string, body []byte) (*egress.Response, error) {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {accept}}
	return c.client.Do(ctx, c.request(http.MethodPost, c.endpoint.URL, header, body))
}

func (c call) judgeRPCError(ctx context.Context, method string, status int, answer rpcResponse) verdict {
	code := answer.Error.Code
	readTheRequest := string(answer.ID) == strconv.Quote(c.taskID)
	reachable := judged(wire.HealthReachable, "The endpoint answered %s with JSON-RPC error %d.", method, code)
	switch {
	case wantsCredentials.MatchString(answer.Error.Message):
		return judged(wire.HealthProtected, "The endpoint is alive and wants credentials (JSON-RPC error %d).", code)
	case status == http.StatusNotAcceptable, !readTheRequest && mcpRefusal.MatchString(answer.Error.Message):
		return mcpServer
	case code == rpcTaskNotFound:
		return lookedUp
	case code == rpcUnsupported, code == rpcVersionNotSupported:
		return reachable
	case c.speaksMCP(ctx):
		return mcpServer
	case code == rpcMethodNotFound:
		// Only a message could tell an agent that keeps no tasks from another service.
		return judged(wire.HealthUnknown, "The endpoint is alive and speaks JSON-RPC, but lacks %s: it keeps no tasks, or its protocol is not the one that the card names.", method)
	case !readTheRequest:
		return judged(wire.HealthUnknown, "The endpoint is alive, but refused %s unread, with JSON-RPC error %d.", method, code)
	}
	return reachable
}

// speaksMCP finds an MCP server that keeps no sessions, whose errors are those of any JSON-RPC service.
func (c call) speaksMCP(ctx context.Context) bool {
	response, err := c.post(ctx, "application/json, text/event-stream", []byte(mcpInitialize))
	return err == nil && response.Status == http.StatusOK && bytes.Contains(response.Body, []byte(`"serverInfo"`))
}
