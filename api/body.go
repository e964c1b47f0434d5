package api

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/api/rest"
)

// errNoBody wraps io.EOF, by which the generated code lets an optional body be left out.
var errNoBody = errors.Join(httpmsg.Invalid("this request needs a JSON object as its body"), io.EOF)

// readBody decodes a JSON object strictly.
func readBody(from io.Reader, body any) error {
	data, err := io.ReadAll(from)
	if isTooLarge(err) {
		return err
	}
	if err != nil {
		return httpmsg.Invalid("the body did not arrive whole: send the request again")
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if len(bytes.TrimSpace(data)) == 0 {
		return errNoBody
	}
	// What is wrong inside a pasted card is for the check to report.
	_, hasCard := body.(*rest.CheckRequest)
	return httpmsg.REST.Decode(data, body, jsontext.AllowDuplicateNames(hasCard), jsontext.AllowInvalidUTF8(hasCard))
}

// fileIn returns the bytes of a file that a field holds as a JSON object or as text, and nil for none.
func fileIn(field string, value jsontext.Value) ([]byte, error) {
	switch value.Kind() {
	case 0, 'n':
		return nil, nil
	case '{':
		return value, nil
	case '"':
		text, err := jsontext.AppendUnquote([]byte{}, value)
		if err != nil {
			return nil, httpmsg.Invalid("the field %q is not UTF-8", field)
		}
		return text, nil
	}
	return nil, httpmsg.Invalid("the field %q must be an object, or a string with a file's text", field)
}
