package verify

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

// asParsed returns v as an SDK holds it once parsed: protobuf names are in camel case, and a value of
// the wrong type is converted as the JS SDK does it. Python mostly refuses such a value outright.
func asParsed(v *jsontree.Value, s *shape) *jsontree.Value {
	if s == nil {
		return v
	}
	parsed := &jsontree.Value{Kind: s.kind}
	switch {
	case s.kind == jsontree.String:
		parsed.Text = scriptString(v)
	case s.kind == jsontree.Bool:
		parsed.Text = strconv.FormatBool(isTruthy(v))
	case s.kind == jsontree.Array:
		for _, item := range v.Items {
			parsed.Items = append(parsed.Items, asParsed(item, s.each))
		}
	case s.fields == nil:
		for i, item := range v.Items {
			parsed.Members = append(parsed.Members, jsontree.Member{Name: strconv.Itoa(i), Value: asParsed(item, s.each)})
		}
		for _, m := range v.Members {
			parsed.Members = append(parsed.Members, jsontree.Member{Name: m.Name, Value: asParsed(m.Value, s.each)})
		}
	default:
		parsed.Members = parsedFields(v, s)
	}
	return parsed
}

func parsedFields(v *jsontree.Value, s *shape) []jsontree.Member {
	var members []jsontree.Member
	for _, m := range v.Members {
		if alias := s.protoAlias(m.Name); alias != "" && !isSet(v.Get(alias)) {
			m.Name = alias
		}
		if field, known := s.member(m.Name); known && isSet(m.Value) {
			members = append(members, jsontree.Member{Name: m.Name, Value: asParsed(m.Value, field.shape)})
		}
	}
	for _, choice := range s.choices {
		if i := slices.IndexFunc(members, func(m jsontree.Member) bool { return m.Name == choice }); i >= 0 {
			return members[i : i+1]
		}
	}
	return members
}

// flawOf says where v first breaks a shape, for which a strict parser would refuse it, or returns "".
func flawOf(v *jsontree.Value, s *shape, pointer string) string {
	if s == nil {
		return ""
	}
	if v.Kind != s.kind {
		return clip(card.Mask(pointer)) + " is not " + s.kind.String()
	}
	for i, item := range v.Items {
		if flaw := flawOf(item, s.each, jsontree.Item(pointer, i)); flaw != "" {
			return flaw
		}
	}
	for _, m := range onlyFields(v, s).Members {
		field, _ := s.member(m.Name)
		if flaw := flawOf(m.Value, field.shape, jsontree.Child(pointer, m.Name)); flaw != "" {
			return flaw
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.fields)) {
		if s.fields[name].required && !isSet(v.Get(name)) {
			return clip(card.Mask(jsontree.Child(pointer, name))) + " is missing"
		}
	}
	return ""
}

// scriptString is JavaScript's String(v).
func scriptString(v *jsontree.Value) string {
	switch v.Kind {
	case jsontree.Object:
		return "[object Object]"
	case jsontree.Array:
		parts := make([]string, len(v.Items))
		for i, item := range v.Items {
			if item.Kind != jsontree.Null {
				parts[i] = scriptString(item)
			}
		}
		return strings.Join(parts, ",")
	case jsontree.Number:
		number, _ := ecmaScriptNumber(v.Text) // one that is too large fails the raw form, and so the signing
		return number
	default:
		return v.Text
	}
}

// isTruthy is JavaScript's Boolean(v), for a value that is not null.
func isTruthy(v *jsontree.Value) bool {
	switch v.Kind {
	case jsontree.Array, jsontree.Object:
		return true
	case jsontree.Number:
		return scriptString(v) != "0"
	default:
		return !isZero(v)
	}
}
