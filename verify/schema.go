package verify

import (
	"maps"
	"strings"
	"unicode"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// shape says which members a part of a card may have. A nil shape is free JSON.
type shape struct {
	fields  map[string]field // a message's fields
	each    *shape           // the items of a list, or the values of a map
	kind    jsontree.Kind
	choices []string // the fields of a protobuf oneof, in order
}

// field is a named member of a message.
type field struct {
	shape *shape
	// implicit marks a protobuf field without presence, whose zero value is the same as its absence.
	implicit bool
	// required marks a field without which the clients of 0.3 refuse a card.
	required bool
	// omits reports the values, other than empty ones, that the SDKs leave out of the payload.
	omits func(*jsontree.Value) bool
}

type fields = map[string]field

func message(f fields) *shape      { return &shape{kind: jsontree.Object, fields: f} }
func listOf(item *shape) *shape    { return &shape{kind: jsontree.Array, each: item} }
func mapOf(value *shape) *shape    { return &shape{kind: jsontree.Object, each: value} }
func present(s *shape) field       { return field{shape: s} }
func implicit(s *shape) field      { return field{shape: s, implicit: true} }
func unless(fallback string) field { return field{omits: is(jsontree.String, fallback)} }

func required(f field) field {
	f.required = true
	return f
}

func oneOf(choices []string, f fields) *shape {
	return &shape{kind: jsontree.Object, fields: f, choices: choices}
}

func is(kind jsontree.Kind, literal string) func(*jsontree.Value) bool {
	return func(v *jsontree.Value) bool { return v.Kind == kind && v.Text == literal }
}

var (
	free         = field{}
	text         = present(&shape{kind: jsontree.String})
	flag         = present(&shape{kind: jsontree.Bool})
	texts        = present(listOf(text.shape))
	textMap      = present(mapOf(text.shape))
	implicitText = implicit(text.shape)
	implicitList = implicit(texts.shape)
	implicitMap  = implicit(textMap.shape)
	implicitFlag = field{shape: flag.shape, implicit: true, omits: is(jsontree.Bool, "false")}
)

// cardV1 follows a2a.proto of A2A 1.0.1.
var cardV1 = message(fields{
	"name": text, "description": text, "version": text, "documentationUrl": text, "iconUrl": text,
	"defaultInputModes": texts, "defaultOutputModes": texts, "signatures": free,
	"provider": present(message(fields{"url": text, "organization": text})),
	"supportedInterfaces": present(listOf(message(fields{
		"url": text, "protocolBinding": text, "protocolVersion": text, "tenant": implicitText,
	}))),
	"capabilities": present(message(fields{
		"streaming": flag, "pushNotifications": flag, "extendedAgentCard": flag,
		"extensions": implicit(listOf(message(fields{
			"uri": implicitText, "description": implicitText, "required": implicitFlag, "params": free,
		}))),
	})),
	"securitySchemes":      implicit(mapOf(schemeV1)),
	"securityRequirements": requirementsV1,
	"skills": present(listOf(message(fields{
		"id": text, "name": text, "description": text, "tags": texts,
		"examples": implicitList, "inputModes": implicitList, "outputModes": implicitList,
		"securityRequirements": requirementsV1,
	}))),
})

var requirementsV1 = implicit(listOf(message(fields{
	"schemes": implicit(mapOf(message(fields{"list": implicitList}))),
})))

var (
	schemeOrder = []string{"apiKeySecurityScheme", "httpAuthSecurityScheme", "oauth2SecurityScheme", "openIdConnectSecurityScheme", "mtlsSecurityScheme"}
	flowOrder   = []string{"authorizationCode", "clientCredentials", "implicit", "password", "deviceCode"}
)

var schemeV1 = oneOf(schemeOrder, fields{
	"apiKeySecurityScheme":        present(message(fields{"description": implicitText, "location": text, "name": text})),
	"httpAuthSecurityScheme":      present(message(fields{"description": implicitText, "scheme": text, "bearerFormat": implicitText})),
	"openIdConnectSecurityScheme": present(message(fields{"description": implicitText, "openIdConnectUrl": text})),
	"mtlsSecurityScheme":          present(message(fields{"description": implicitText})),
	"oauth2SecurityScheme": present(message(fields{
		"description": implicitText, "oauth2MetadataUrl": implicitText,
		"flows": present(oneOf(flowOrder, fields{
			"authorizationCode": present(message(fields{
				"authorizationUrl": text, "tokenUrl": text, "refreshUrl": implicitText, "scopes": textMap, "pkceRequired": implicitFlag,
			})),
			"clientCredentials": present(message(fields{"tokenUrl": text, "refreshUrl": implicitText, "scopes": textMap})),
			"implicit":          present(message(fields{"authorizationUrl": implicitText, "refreshUrl": implicitText, "scopes": implicitMap})),
			"password":          present(message(fields{"tokenUrl": implicitText, "refreshUrl": implicitText, "scopes": implicitMap})),
			"deviceCode": present(message(fields{
				"deviceAuthorizationUrl": text, "tokenUrl": text, "refreshUrl": implicitText, "scopes": textMap,
			})),
		})),
	})),
})

// cardV03 follows a2a.json of A2A 0.3.0.
var cardV03 = message(fields{
	"name": required(text), "description": required(text), "version": required(text), "url": required(text),
	"defaultInputModes": required(texts), "defaultOutputModes": required(texts),
	"documentationUrl": text, "iconUrl": text, "signatures": free,
	"provider": present(message(fields{"url": required(text), "organization": required(text)})),
	"security": requirementsV03, "supportsAuthenticatedExtendedCard": flag,
	"preferredTransport": unless("JSONRPC"), "protocolVersion": unless("0.3.0"),
	"additionalInterfaces": present(listOf(message(fields{"url": required(text), "transport": required(text)}))),
	"capabilities": required(present(message(fields{
		"streaming": flag, "pushNotifications": flag, "stateTransitionHistory": flag,
		"extensions": present(listOf(message(fields{"uri": required(text), "description": text, "required": flag, "params": free}))),
	}))),
	"securitySchemes": present(mapOf(schemeV03)),
	"skills": required(present(listOf(message(fields{
		"id": required(text), "name": required(text), "description": required(text), "tags": required(texts),
		"examples": texts, "inputModes": texts, "outputModes": texts, "security": requirementsV03,
	})))),
})

var requirementsV03 = present(listOf(mapOf(texts.shape)))

var schemeV03 = message(fields{
	"type":        {omits: func(*jsontree.Value) bool { return true }},
	"description": text, "in": text, "name": text, "scheme": text, "bearerFormat": text,
	"openIdConnectUrl": text, "oauth2MetadataUrl": text,
	"flows": present(message(fields{
		"authorizationCode": flowV03("authorizationUrl", "tokenUrl"),
		"clientCredentials": flowV03("tokenUrl"),
		"implicit":          flowV03("authorizationUrl"),
		"password":          flowV03("tokenUrl"),
	})),
})

func flowV03(urls ...string) field {
	f := fields{"refreshUrl": text, "scopes": required(textMap)}
	for _, name := range urls {
		f[name] = required(text)
	}
	return present(message(f))
}

// schemeKind is one type of a 0.3 security scheme.
type schemeKind struct {
	// v1Name is the member that wraps such a scheme in 1.0.
	v1Name             string
	required, optional []string
}

var schemeKinds = map[string]schemeKind{
	"apiKey":        {v1Name: "apiKeySecurityScheme", required: []string{"in", "name"}},
	"http":          {v1Name: "httpAuthSecurityScheme", required: []string{"scheme"}, optional: []string{"bearerFormat"}},
	"oauth2":        {v1Name: "oauth2SecurityScheme", required: []string{"flows"}, optional: []string{"oauth2MetadataUrl"}},
	"openIdConnect": {v1Name: "openIdConnectSecurityScheme", required: []string{"openIdConnectUrl"}},
	"mutualTLS":     {v1Name: "mtlsSecurityScheme"},
}

// anyCard has the fields of both generations, since a client of either may read a card.
var (
	anyCard  = union(cardV1, cardV03)
	anySkill = anyCard.fields["skills"].shape.item()
)

func union(a, b *shape) *shape {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	both := &shape{kind: a.kind, each: union(a.each, b.each), fields: maps.Clone(a.fields)}
	for name, f := range b.fields {
		both.fields[name] = present(union(a.fields[name].shape, f.shape))
	}
	return both
}

// member describes a member of an object of this shape. Only a message has unknown members.
func (s *shape) member(name string) (f field, known bool) {
	switch {
	case s == nil || s.kind != jsontree.Object:
		return free, true
	case s.fields == nil:
		return present(s.each), true
	}
	f, known = s.fields[name]
	return f, known
}

func (s *shape) isMessage() bool { return s != nil && s.fields != nil }

// item returns the shape of the items of an array of this shape.
func (s *shape) item() *shape {
	if s == nil || s.kind != jsontree.Array {
		return nil
	}
	return s.each
}

// respelled returns the field that a lenient parser would take an unknown member for, or "".
func (s *shape) respelled(name string) string {
	if _, known := s.member(name); known {
		return ""
	}
	bare := strings.ReplaceAll(name, "_", "")
	for fieldName := range s.fields {
		if strings.EqualFold(bare, fieldName) {
			return fieldName
		}
	}
	return ""
}

// protoAlias returns the field whose protobuf name, in snake case, is exactly name, or "".
func (s *shape) protoAlias(name string) string {
	fieldName := s.respelled(name)
	var snake strings.Builder
	for _, r := range fieldName {
		if unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	if snake.String() != name {
		return ""
	}
	return fieldName
}
