package main

import (
	"encoding/json"
	"io"

	"github.com/oapi-codegen/runtime"
)

// The codec is the whole process's, and can be set safely only before anything runs.
func init() { runtime.SetJSONCodec(unescapedJSON{}) }

// unescapedJSON writes <, > and & as they are. Escaped, a card full of them would be served at six times its size.
type unescapedJSON struct{ runtime.StdJSONCodec }

func (unescapedJSON) MarshalWrite(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (unescapedJSON) UnmarshalRead(r io.Reader, value any) error {
	return json.NewDecoder(r).Decode(value)
}
