package reference

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// Schema is an object's fields, or else a Type.
type Schema struct {
	Name        string
	Description Text
	Type        Type
	Fields      []Field
}

// Field is a property, a parameter or a response.
type Field struct {
	Name string
	// In is where a parameter goes.
	In          string
	Required    bool
	Type        Type
	Description Text
}

// Type reads as Words, then the name of a Schema, then Limits. Any may be empty.
type Type struct{ Words, Schema, Limits string }

func newSchema(ref *openapi3.SchemaRef) Schema {
	return Schema{Description: newText(ref.Value.Description), Type: newType(&openapi3.SchemaRef{Value: ref.Value}), Fields: fieldsOf(ref.Value)}
}

// fieldsOf lists the required properties first, after those that the schema inherits.
func fieldsOf(schema *openapi3.Schema) (fields []Field) {
	for _, part := range schema.AllOf {
		fields = append(fields, fieldsOf(part.Value)...)
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(name string) bool { return slices.Contains(schema.Required, name) })
	for i, name := range slices.Concat(schema.Required, optional) {
		if property := schema.Properties[name]; property != nil {
			fields = append(fields, Field{Name: name, Required: i < len(schema.Required), Type: newType(property), Description: newText(property.Value.Description)})
		}
	}
	return fields
}

func newType(ref *openapi3.SchemaRef) Type {
	switch {
	case ref == nil:
		return Type{}
	case ref.Ref != "":
		return Type{Schema: path.Base(ref.Ref)}
	case ref.Value.Items != nil:
		return newType(ref.Value.Items).within("list of ")
	case ref.Value.AdditionalProperties.Schema != nil:
		return newType(ref.Value.AdditionalProperties.Schema).within("map of ")
	}
	schema := ref.Value
	for _, alternative := range slices.Concat(schema.OneOf, schema.AnyOf) {
		if alternative.Ref != "" {
			return newType(alternative).within("optional ")
		}
	}
	return Type{Words: strings.Join(schema.Type.Slice(), " or "), Limits: limitsOf(schema)}
}

func (t Type) within(container string) Type {
	t.Words = container + t.Words
	return t
}

func limitsOf(schema *openapi3.Schema) string {
	var limits []string
	if schema.Format != "" {
		limits = append(limits, schema.Format)
	}
	if len(schema.Enum) > 0 {
		values := make([]string, len(schema.Enum))
		for i, value := range schema.Enum {
			values[i] = fmt.Sprintf("%#v", value)
		}
		limits = append(limits, strings.Join(values, ", "))
	}
	if schema.Min != nil {
		limits = append(limits, fmt.Sprint("at least ", *schema.Min))
	}
	if schema.Max != nil {
		limits = append(limits, fmt.Sprint("at most ", *schema.Max))
	}
	if schema.MaxLength != nil {
		limits = append(limits, fmt.Sprint("at most ", *schema.MaxLength, " characters"))
	}
	if schema.Default != nil {
		limits = append(limits, fmt.Sprint(schema.Default, " by default"))
	}
	return strings.Join(limits, "; ")
}
