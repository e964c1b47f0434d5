package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	protocol "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"github.com/agentdex-project/agentdex/api/finder"
	"github.com/agentdex-project/agentdex/api/gate"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/internal/fault"
)

var versions = []protocol.ProtocolVersion{protocol.Version, a2av0.Version}

// skill answers each message with a message. It makes no task, so it keeps nothing and any replica can answer.
type skill struct{ finder finder.Finder }

// SendMessage answers with a text part and a data part that hold the same agents.
func (s skill) SendMessage(ctx context.Context, request *protocol.SendMessageRequest) (protocol.SendMessageResult, error) {
	if err := checkVersion(ctx); err != nil {
		return nil, err
	}
	if request == nil || request.Message == nil || len(request.Message.Parts) == 0 {
		return nil, protocol.NewError(protocol.ErrInvalidParams, "send a message with a text part or a data part")
	}
	if request.Message.TaskID != "" {
		return nil, errNoTask
	}
	wanted, err := readParts(request.Message.Parts)
	if err != nil {
		return nil, err
	}
	caller, _ := ctx.Value(callerKey{}).(auth.Caller)
	results, err := s.finder.Search(caller, wanted)
	if err != nil {
		return nil, explain(ctx, err)
	}
	data, err := dataPart(results)
	if err != nil {
		return nil, explain(ctx, err)
	}
	reply := protocol.NewMessage(protocol.MessageRoleAgent, protocol.NewTextPart(inWords(results)), data)
	reply.ContextID = cmp.Or(request.Message.ContextID, protocol.NewContextID())
	return reply, nil
}

func checkVersion(ctx context.Context) error {
	call, ok := a2asrv.CallContextFrom(ctx)
	if !ok {
		return nil
	}
	asked, _ := call.ServiceParams().Get(protocol.SvcParamVersion)
	for _, version := range asked {
		spoken := func(v protocol.ProtocolVersion) bool { return strings.HasPrefix(version+".", string(v)+".") }
		if version != "" && !slices.ContainsFunc(versions, spoken) {
			return protocol.NewError(protocol.ErrVersionNotSupported, fmt.Sprintf("this agent speaks A2A %s and %s", versions[0], versions[1]))
		}
	}
	return nil
}

// readParts joins words and filters. Text that is a JSON object counts as data, for clients that can send only text.
func readParts(parts protocol.ContentParts) (wanted finder.Request, err error) {
	var words []string
	for _, part := range parts {
		if part == nil {
			return wanted, protocol.NewError(protocol.ErrInvalidParams, "a part is null")
		}
		switch content := part.Content.(type) {
		case protocol.Text:
			if text := strings.TrimSpace(string(content)); strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
				err = wanted.UnmarshalJSON([]byte(text))
			} else {
				words = append(words, text)
			}
		case protocol.Data:
			var data []byte
			if data, err = json.Marshal(content.Value); err == nil {
				err = wanted.UnmarshalJSON(data)
			}
		default:
			return wanted, protocol.NewError(protocol.ErrUnsupportedContentType, "send text parts or data parts, not files")
		}
		if err != nil {
			return wanted, protocol.NewError(protocol.ErrInvalidParams, err.Error())
		}
	}
	wanted.Query = strings.TrimSpace(strings.Join(append(words, wanted.Query), " "))
	return wanted, nil
}

// dataPart holds plain maps, the only form that every binding of the SDK can send.
func dataPart(results finder.Results) (*protocol.Part, error) {
	encoded, err := json.Marshal(results)
	if err != nil {
		return nil, err
	}
	var object map[string]any
	err = json.Unmarshal(encoded, &object)
	part := protocol.NewDataPart(object)
	part.MediaType = "application/json"
	return part, err
}

// inWords quotes what publishers wrote, so that it cannot pass for the registry's own words.
func inWords(results finder.Results) string {
	if len(results.Agents) == 0 {
		return "No agent matches. Try other words or fewer filters."
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nShowing %d of %d matching agents.\n", results.Notice, len(results.Agents), results.Total)
	for i, agent := range results.Agents {
		fmt.Fprintf(&text, "%d. %q on %s: %q, card at %q\n", i+1, agent.DisplayName, agent.Domain, agent.Description, agent.URL)
	}
	return text.String()
}

func explain(ctx context.Context, err error) error {
	explained := gate.Explain(ctx, err)
	kind := protocol.ErrInternalError
	if explained.Kind == fault.Invalid {
		kind = protocol.ErrInvalidParams
	}
	return protocol.NewError(kind, explained.Message)
}
