package verify

import (
	"slices"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// These functions take nil for an absent value, and copy whatever they change.

func isSet(v *jsontree.Value) bool { return v != nil && v.Kind != jsontree.Null }

func textValue(text string) *jsontree.Value {
	return &jsontree.Value{Kind: jsontree.String, Text: text}
}

func itemsOf(v *jsontree.Value) []*jsontree.Value {
	if v == nil {
		return nil
	}
	return v.Items
}

func membersOf(v *jsontree.Value) []jsontree.Member {
	if v == nil {
		return nil
	}
	return v.Members
}

func withoutMembers(v *jsontree.Value, drop func(jsontree.Member) bool) *jsontree.Value {
	return &jsontree.Value{Kind: jsontree.Object, Members: slices.DeleteFunc(slices.Clone(membersOf(v)), drop)}
}

// with returns an object with one member replaced, added or, for nil, removed.
func with(v *jsontree.Value, name string, value *jsontree.Value) *jsontree.Value {
	object := withoutMembers(v, func(m jsontree.Member) bool { return m.Name == name })
	if value != nil {
		object.Members = append(object.Members, jsontree.Member{Name: name, Value: value})
	}
	return object
}

// onlyFields returns an object without its nulls, and without the members that a message does not have.
func onlyFields(v *jsontree.Value, s *shape) *jsontree.Value {
	return withoutMembers(v, func(m jsontree.Member) bool {
		_, known := s.member(m.Name)
		return !known || !isSet(m.Value)
	})
}

// mapChildren changes each item of an array, or each value of an object.
func mapChildren(v *jsontree.Value, change func(*jsontree.Value) *jsontree.Value) *jsontree.Value {
	if v == nil {
		return nil
	}
	changed := &jsontree.Value{Kind: v.Kind, Text: v.Text}
	for _, item := range v.Items {
		changed.Items = append(changed.Items, change(item))
	}
	for _, m := range v.Members {
		changed.Members = append(changed.Members, jsontree.Member{Name: m.Name, Value: change(m.Value)})
	}
	return changed
}

// mapMember changes each child of one member.
func mapMember(v *jsontree.Value, name string, change func(*jsontree.Value) *jsontree.Value) *jsontree.Value {
	return with(v, name, mapChildren(v.Get(name), change))
}
