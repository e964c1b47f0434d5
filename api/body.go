package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/api/rest"
)

// errNoBody wraps io.EOF, by which the generated code lets an optional body be left out.
var errNoBody = errors.Join(invalid("this request needs a JSON object as its body"), io.EOF)

// readBody decodes a JSON object strictly. Its errors name fields and never quote values, which may be secret.
func readBody(from io.Reader, body any) error {
	data, err := io.ReadAll(from)
	if isTooLarge(err) {
		return err
	}
	if err != nil {
		return invalid("the body did not arrive whole: send the request again")
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	switch text := bytes.TrimSpace(data); {
	case len(text) == 0:
		return errNoBody
	case text[0] != '{':
		return invalid("the body must be a JSON object")
	}
	// What is wrong inside a pasted card is for the check to report.
	_, hasCard := body.(*rest.CheckRequest)
	err = json.Unmarshal(data, body, json.RejectUnknownMembers(true), jsontext.AllowDuplicateNames(hasCard), jsontext.AllowInvalidUTF8(hasCard))
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return explainMismatch(mismatch)
	}
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return explainSyntax(malformed, data)
	}
	return err
}

func explainMismatch(err *json.SemanticError) error {
	if errors.Is(err, json.ErrUnknownName) {
		return invalid("unknown field %s: the valid ones are %s", fieldAt(err.JSONPointer), strings.Join(fieldsOf(err.GoType), ", "))
	}
	return invalid("the field %s must be %s", fieldAt(err.JSONPointer), describe(err.GoType))
}

func explainSyntax(err *jsontext.SyntacticError, data []byte) error {
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return invalid("the field %s is given twice: give it once", fieldAt(err.JSONPointer))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return invalid("the body's JSON ends too soon")
	case jsontext.Value(data[:err.ByteOffset]).IsValid(jsontext.AllowDuplicateNames(true)):
		return invalid("the body has trailing data at byte %d: send one JSON object", err.ByteOffset)
	}
	return invalid("the body is not valid JSON in UTF-8, at byte %d", err.ByteOffset)
}

func fieldAt(pointer jsontext.Pointer) string {
	return fmt.Sprintf("%.60q", strings.ReplaceAll(strings.TrimPrefix(string(pointer), "/"), "/", "."))
}

func fieldsOf(object reflect.Type) (names []string) {
	for field := range object.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

func describe(wanted reflect.Type) string {
	switch {
	case wanted == reflect.TypeFor[time.Time]():
		return "a time such as 2030-01-31T00:00:00Z"
	case wanted.Kind() == reflect.String:
		return "a string"
	case wanted.Kind() == reflect.Bool:
		return "true or false"
	case wanted.Kind() == reflect.Slice:
		return "an array"
	}
	return "an object"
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
			return nil, invalid("the field %q is not UTF-8", field)
		}
		return text, nil
	}
	return nil, invalid("the field %q must be an object, or a string with a file's text", field)
}
