package api_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex"
	"github.com/agentdex-project/agentdex/api/rest"
	"github.com/agentdex-project/agentdex/client/wire"
)

// strictSpec is openapi.yaml with every object closed. The published one stays open, so that answers can gain fields.
var strictSpec = sync.OnceValue(func() *openapi3.T {
	spec, err := openapi3.NewLoader().LoadFromData(agentdex.OpenAPI)
	if err != nil {
		panic(err)
	}
	for _, named := range spec.Components.Schemas {
		schema := named.Value
		for _, part := range schema.AllOf {
			schema.WithRequired(append(schema.Required, part.Value.Required...))
			for name, property := range part.Value.Properties {
				schema.WithPropertyRef(name, property)
			}
		}
		if schema.AllOf = nil; schema.Properties != nil {
			schema.WithoutAdditionalProperties()
		}
	}
	return spec
})

// described returns the operation of a request, and nil where openapi.yaml has none.
func described(method, path string) *openapi3.Operation {
	for pattern, item := range strictSpec().Paths.Map() {
		if slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(path, "/"), func(want, got string) bool { return want == got || strings.HasPrefix(want, "{") }) {
			return item.GetOperation(method)
		}
	}
	return nil
}

func conforms(request *http.Request, response *http.Response, body []byte) error {
	operation := described(request.Method, request.URL.EscapedPath())
	if operation == nil {
		return nil
	}
	if response.StatusCode < http.StatusBadRequest && operation.Responses.Status(response.StatusCode) == nil {
		return &openapi3filter.ResponseError{Reason: "the status is not described"}
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: &routers.Route{Spec: strictSpec(), Operation: operation}},
		Status:                 response.StatusCode, Header: response.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

func allOperations() map[string]*openapi3.Operation {
	all := map[string]*openapi3.Operation{}
	for path, item := range strictSpec().Paths.Map() {
		for method, operation := range item.Operations() {
			all[method+" "+path] = operation
		}
	}
	return all
}

func TestSpecIsValidAndDescribesEverything(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromData([]byte(newSite(t).get("/openapi.yaml").is(200).body))
	check(t, err)
	check(t, spec.Validate(t.Context()))
	for line, operation := range allOperations() {
		if operation.Summary == "" || len(operation.Tags) != 1 || spec.Tags.Get(operation.Tags[0]) == nil || !strings.Contains(operation.Description, "Role: ") {
			t.Errorf("%s lacks a summary, a tag or a role", line)
		}
		for _, parameter := range operation.Parameters {
			if parameter.Value.Description == "" {
				t.Errorf("%s: %s has no description", line, parameter.Value.Name)
			}
		}
	}
	for name, schema := range spec.Components.Schemas {
		if schema.Value.Description == "" {
			t.Errorf("the schema %s has no description", name)
		}
	}
}

func TestSpecHasEveryFilterAndTheRegistrysLimits(t *testing.T) {
	for _, path := range []string{"/v1/agents", "/v1/search", "/v1/changes"} {
		parameters := described(http.MethodGet, path).Parameters
		for _, key := range wire.FilterKeys {
			if parameters.GetByInAndName("query", string(key)) == nil {
				t.Errorf("%s lacks the filter %s", path, key)
			}
		}
		if most := *parameters.GetByInAndName("query", "limit").Schema.Value.Max; most != wire.MaxLimit {
			t.Errorf("%s: limit is at most %v", path, most)
		}
	}
	if most := *described(http.MethodGet, "/v1/changes").Parameters.GetByInAndName("query", "wait").Schema.Value.Max; most != wire.MaxWait.Seconds() {
		t.Errorf("wait is at most %v", most)
	}
}

func TestValidationCatchesADriftingAnswer(t *testing.T) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "/v1/tags", nil)
	check(t, err)
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}}
	check(t, conforms(request, response, []byte(`{"tags":[],"total":0}`)))
	for _, body := range []string{
		`{"tags":null,"total":0}`, `{"tags":[]}`, `{"tags":[],"total":"0"}`, `{"tags":[],"total":0,"extra":1}`,
		`{"tags":[{"value":"a","label":"a","count":1,"extra":1}],"total":1}`,
	} {
		if conforms(request, response, []byte(body)) == nil {
			t.Errorf("%s passed", body)
		}
	}
}

// Answers show only the optional fields that a test happens to fill, so the types are compared too.
func TestSchemasHaveTheFieldsOfTheirGoTypes(t *testing.T) {
	for name, value := range map[string]any{
		"AgentPage": rest.AgentPage{}, "AuditPage": rest.AuditPage{}, "Challenge": rest.Challenge{}, "ChangePage": rest.ChangePage{},
		"Curation": rest.Curation{}, "NewToken": rest.NewToken{}, "Ownership": rest.Ownership{}, "Registered": rest.Registered{},
		"Registration": rest.Registration{}, "Report": rest.Report{}, "ReviewPage": rest.ReviewPage{}, "SearchResult": rest.SearchResult{},
		"Standing": rest.Standing{}, "TagPage": rest.TagPage{}, "TokenRequest": rest.TokenRequest{}, "TrustedKeys": rest.TrustedKeys{},
		"Block": rest.Block{}, "Version": rest.Version{}, "Webhook": rest.Webhook{}, "WebhookRequest": rest.WebhookRequest{},
	} {
		compareFields(t, name, strictSpec().Components.Schemas[name].Value, reflect.TypeOf(value))
	}
}

func compareFields(t *testing.T, path string, schema *openapi3.Schema, goType reflect.Type) {
	switch {
	case goType.Kind() == reflect.Pointer:
		compareFields(t, path, schema, goType.Elem())
	case schema.Items != nil:
		compareFields(t, path, schema.Items.Value, goType.Elem())
	case schema.Properties != nil:
		fields := map[string]reflect.Type{}
		for _, field := range reflect.VisibleFields(goType) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				fields[name] = field.Type
			}
		}
		if diff := cmp.Diff(slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(fields))); diff != "" {
			t.Errorf("%s (-openapi.yaml +%s):\n%s", path, goType, diff)
			return
		}
		for name, field := range fields {
			compareFields(t, path+"."+name, schema.Properties[name].Value, field)
		}
	}
}
