package simhost

import (
	"encoding/json"
	"fmt"
)

const cardTemplate = `{
  "name": %[1]s,
  "description": %[2]s,
  "version": "1.0.0",
  "supportedInterfaces": [{"url": %[3]s, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
  "capabilities": {"streaming": false},
  "defaultInputModes": ["text/plain"],
  "defaultOutputModes": ["text/plain"],
  "skills": [{"id": "main", "name": %[1]s, "description": "Answers requests.", "tags": %[4]s}]
}`

// Card returns a clean 1.0 card with one skill and a JSONRPC endpoint at https://host/a2a.
// A skill needs a tag, so without any it gets "general".
func Card(host, name string, tags ...string) []byte {
	if len(tags) == 0 {
		tags = []string{"general"}
	}
	return fmt.Appendf(nil, cardTemplate, encode(name), encode(name+" is a simulated agent."), encode("https://"+host+"/a2a"), encode(tags))
}

func encode[T string | []string](value T) []byte {
	encoded, _ := json.Marshal(value) // Strings always encode.
	return encoded
}
