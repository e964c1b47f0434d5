// Package reference reads an OpenAPI document into the outline of a page for people.
package reference

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Outline is a whole API.
type Outline struct {
	Summary     string
	Description Text
	Groups      []Group
	Schemas     []Schema
}

// Group is the operations of one tag.
type Group struct {
	Name        string
	Description Text
	Operations  []Operation
}

// Operation is one method on one path.
type Operation struct {
	// Method is in lower case.
	ID, Method, Path, Summary string
	Description               Text
	Parameters                []Field
	// Body is nil where the request has none.
	Body *Schema
	// Responses are named by their status.
	Responses []Field
}

// Text is prose in which each odd part is code.
type Text []string

func newText(markdown string) Text { return strings.Split(strings.TrimSpace(markdown), "`") }

// Span is one part of a Text.
type Span struct {
	Words  string
	IsCode bool
}

// Spans returns the parts that are not empty.
func (t Text) Spans() (spans []Span) {
	for i, words := range t {
		if words != "" {
			spans = append(spans, Span{Words: words, IsCode: i%2 == 1})
		}
	}
	return spans
}

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// Read outlines a document in YAML or JSON.
func Read(document []byte) (Outline, error) {
	api, err := openapi3.NewLoader().LoadFromData(document)
	if err != nil {
		return Outline{}, fmt.Errorf("reading the OpenAPI document: %w", err)
	}
	var outline Outline
	if api.Info != nil {
		outline.Summary = api.Info.Summary
		outline.Description = newText(api.Info.Description)
	}
	for _, tag := range api.Tags {
		outline.group(tag.Name).Description = newText(tag.Description)
	}
	for _, path := range slices.Sorted(maps.Keys(api.Paths.Map())) {
		item := api.Paths.Value(path)
		for _, method := range methods {
			if operation := item.GetOperation(method); operation != nil {
				group := outline.group(append(operation.Tags, "Other")[0])
				group.Operations = append(group.Operations, newOperation(method, path, item.Parameters, operation))
			}
		}
	}
	if api.Components != nil {
		for _, name := range slices.Sorted(maps.Keys(api.Components.Schemas)) {
			schema := newSchema(api.Components.Schemas[name])
			schema.Name = name
			outline.Schemas = append(outline.Schemas, schema)
		}
	}
	return outline, nil
}

func (o *Outline) group(name string) *Group {
	i := slices.IndexFunc(o.Groups, func(group Group) bool { return group.Name == name })
	if i < 0 {
		i = len(o.Groups)
		o.Groups = append(o.Groups, Group{Name: name})
	}
	return &o.Groups[i]
}

func newOperation(method, path string, shared openapi3.Parameters, source *openapi3.Operation) Operation {
	operation := Operation{ID: source.OperationID, Method: strings.ToLower(method), Path: path, Summary: source.Summary, Description: newText(source.Description)}
	for _, parameter := range slices.Concat(shared, source.Parameters) {
		p := parameter.Value
		operation.Parameters = append(operation.Parameters, Field{Name: p.Name, In: p.In, Required: p.Required, Type: newType(p.Schema), Description: newText(p.Description)})
	}
	if source.RequestBody != nil {
		if schema := schemaOf(source.RequestBody.Value.Content); schema != nil {
			operation.Body = new(newSchema(schema))
		}
	}
	responses := source.Responses.Map()
	for _, status := range slices.Sorted(maps.Keys(responses)) {
		response := responses[status].Value
		field := Field{Name: status, Type: newType(schemaOf(response.Content))}
		if code, err := strconv.Atoi(status); err == nil {
			field.Name += " " + http.StatusText(code)
		}
		field.Description = newText(*cmp.Or(response.Description, new("")))
		operation.Responses = append(operation.Responses, field)
	}
	return operation
}

// schemaOf returns the schema of the first media type, or nil.
func schemaOf(content openapi3.Content) *openapi3.SchemaRef {
	if len(content) == 0 {
		return nil
	}
	return content[slices.Min(slices.Collect(maps.Keys(content)))].Schema
}
