// Package reference reads openapi.yaml into the outline of a page for people.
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

	"github.com/agentdex-project/agentdex"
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

// Text is prose, some of which is code.
type Text []Span

// Span is one part of a Text.
type Span struct {
	Words  string
	IsCode bool
}

// newText splits Markdown at its backticks.
func newText(markdown string) (text Text) {
	for i, words := range strings.Split(strings.TrimSpace(markdown), "`") {
		if words != "" {
			text = append(text, Span{Words: words, IsCode: i%2 == 1})
		}
	}
	return text
}

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// Read outlines the API, with a group for each tag that it declares.
func Read() (Outline, error) {
	api, err := openapi3.NewLoader().LoadFromData(agentdex.OpenAPI)
	if err != nil {
		return Outline{}, fmt.Errorf("reading the OpenAPI document: %w", err)
	}
	outline := Outline{Summary: api.Info.Summary, Description: newText(api.Info.Description)}
	for _, tag := range api.Tags {
		outline.Groups = append(outline.Groups, newGroup(tag, api.Paths.Map()))
	}
	for _, name := range slices.Sorted(maps.Keys(api.Components.Schemas)) {
		schema := newSchema(api.Components.Schemas[name])
		schema.Name = name
		outline.Schemas = append(outline.Schemas, schema)
	}
	return outline, nil
}

func newGroup(tag *openapi3.Tag, paths map[string]*openapi3.PathItem) Group {
	group := Group{Name: tag.Name, Description: newText(tag.Description)}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		for _, method := range methods {
			if operation := paths[path].GetOperation(method); operation != nil && slices.Contains(operation.Tags, tag.Name) {
				group.Operations = append(group.Operations, newOperation(method, path, operation))
			}
		}
	}
	return group
}

func newOperation(method, path string, source *openapi3.Operation) Operation {
	operation := Operation{ID: source.OperationID, Method: strings.ToLower(method), Path: path, Summary: source.Summary, Description: newText(source.Description)}
	for _, parameter := range source.Parameters {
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
