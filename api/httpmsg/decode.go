// Package httpmsg reads requests and writes answers in the ways that all protocols share: strict JSON, validators and caching rules.
package httpmsg

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/internal/fault"
)

// MaxQueryBytes bounds a request of ARD, A2A or MCP, which is never more than a query.
const MaxQueryBytes = 64 << 10

// ReadQuery reads the body of such a request. With an error, it returns what did arrive.
func ReadQuery(c echo.Context) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, MaxQueryBytes))
	if err != nil {
		return body, Invalid("the request was cut short, or is larger than the limit of %d KiB", MaxQueryBytes>>10)
	}
	return body, nil
}

// Decoder reads a JSON object strictly. Its errors name fields and never quote values, which may be secret.
type Decoder struct {
	subject string
	name    func(jsontext.Pointer) string
}

var (
	// REST names a field of a body by a path with dots.
	REST = Decoder{"body", func(at jsontext.Pointer) string {
		return fmt.Sprintf("%.60q", strings.ReplaceAll(strings.TrimPrefix(string(at), "/"), "/", "."))
	}}
	// Query names it by a JSON pointer, since the terms of ARD can hold dots.
	Query = Decoder{"request", func(at jsontext.Pointer) string { return fmt.Sprintf("%.100q", at) }}
)

// Decode fills object from data, and refuses a field that is unknown, repeated or of the wrong type.
func (d Decoder) Decode(data []byte, object any, options ...json.Options) error {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return Invalid("the %s must be a JSON object", d.subject)
	}
	err := json.Unmarshal(data, object, append(options, json.RejectUnknownMembers(true))...)
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return d.explainMismatch(mismatch)
	}
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return d.explainSyntax(malformed, data)
	}
	return err
}

func (d Decoder) explainMismatch(err *json.SemanticError) error {
	if errors.Is(err, json.ErrUnknownName) {
		return Invalid("unknown field %s: the valid ones are %s", d.name(err.JSONPointer), strings.Join(fieldsOf(err.GoType), ", "))
	}
	return Invalid("the field %s must be %s", d.name(err.JSONPointer), describe(err.GoType))
}

func (d Decoder) explainSyntax(err *jsontext.SyntacticError, data []byte) error {
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return Invalid("the field %s is given twice: give it once", d.name(err.JSONPointer))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Invalid("the %s is not valid JSON: it ends too soon", d.subject)
	case jsontext.Value(data[:err.ByteOffset]).IsValid(jsontext.AllowDuplicateNames(true)):
		return Invalid("the %s has trailing data at byte %d: send one JSON object", d.subject, err.ByteOffset)
	}
	return Invalid("the %s is not valid JSON in UTF-8, at byte %d", d.subject, err.ByteOffset)
}

func fieldsOf(object reflect.Type) (names []string) {
	for field := range object.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func describe(wanted reflect.Type) string {
	switch {
	case wanted == reflect.TypeFor[time.Time]():
		return "a time such as 2030-01-31T00:00:00Z"
	case wanted.Kind() == reflect.String:
		return "a string"
	case wanted.Kind() == reflect.Int:
		return "a whole number"
	case wanted.Kind() == reflect.Bool:
		return "true or false"
	case wanted.Kind() == reflect.Slice:
		return "an array"
	}
	return "an object"
}

// Invalid returns the error for a request that its sender must change.
func Invalid(format string, args ...any) error {
	return fault.Errorf(fault.Invalid, format, args...)
}
