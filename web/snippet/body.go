package snippet

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card"
)

// idMember is found nowhere else in a body, since a quote inside a string is escaped.
const idMember = `"messageId": "`

type part struct {
	Kind string `json:"kind,omitempty"`
	Text string `json:"text"`
}

type message struct {
	Kind      string `json:"kind,omitempty"`
	MessageID string `json:"messageId"`
	Role      string `json:"role"`
	Parts     []part `json:"parts,omitempty"`
	// Content is what the protobuf of 0.3 calls the parts.
	Content []part `json:"content,omitempty"`
}

type sendRequest struct {
	Tenant  string  `json:"tenant,omitempty"`
	Message message `json:"message"`
}

type rpcRequest struct {
	JSONRPC string      `json:"jsonrpc"`
	ID      int         `json:"id"`
	Method  string      `json:"method"`
	Params  sendRequest `json:"params"`
}

// ShellBody is the request's JSON as one word of the shell, which gives each run a new message id.
func (c *call) ShellBody() (string, error) {
	body, err := c.body()
	before, after, _ := strings.Cut(string(body), idMember)
	return shellQuote(before+idMember) + `"$(date +%s)-$$"` + shellQuote(after), err
}

func (c *call) body() ([]byte, error) {
	request := sendRequest{Message: message{Role: "ROLE_USER", Parts: []part{{Text: c.Text}}}}
	method := "SendMessage"
	isRPC := c.Binding == card.BindingJSONRPC
	switch {
	case c.Legacy && isRPC:
		request.Message = message{Kind: "message", Role: "user", Parts: []part{{Kind: "text", Text: c.Text}}}
		method = "message/send"
	case c.Legacy:
		request.Message = message{Role: "ROLE_USER", Content: request.Message.Parts}
	case !c.REST:
		request.Tenant = c.Tenant
	}
	layout := jsontext.WithIndent("  ")
	if isRPC {
		return json.Marshal(rpcRequest{JSONRPC: "2.0", ID: 1, Method: method, Params: request}, layout)
	}
	return json.Marshal(request, layout)
}
