package card

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// node is a place in the document, which may be empty.
type node struct {
	value  *jsontree.Value
	parent *node
	// token is the member's name or the item's index.
	token string
	// unsigned is set at and under a member that a good signature does not cover.
	unsigned bool
	// marking is set where a look at a value marks it as used.
	marking bool
	// unsignedValues holds the outermost unsigned values of the whole document.
	unsignedValues map[*jsontree.Value]bool
}

// newRoot takes a document whose members are in name order.
func newRoot(value *jsontree.Value, unsignedPaths []string) *node {
	unsigned := make(map[*jsontree.Value]bool, len(unsignedPaths))
	for _, path := range unsignedPaths {
		if target := resolve(value, path); target != nil {
			unsigned[target] = true
		}
	}
	return &node{value: value, unsigned: unsigned[value], unsignedValues: unsigned}
}

func resolve(value *jsontree.Value, pointer string) *jsontree.Value {
	for token := range jsontext.Pointer(pointer).Tokens() {
		if i, err := strconv.Atoi(token); err == nil && 0 <= i && i < len(value.Items) {
			value = value.Items[i]
			continue
		}
		i, found := slices.BinarySearchFunc(value.Members, token, func(m jsontree.Member, name string) int { return strings.Compare(m.Name, name) })
		if !found {
			return nil
		}
		value = value.Members[i].Value
	}
	return value
}

func (n *node) child(token string, value *jsontree.Value) *node {
	return &node{value: value, parent: n, token: token, unsigned: n.unsigned || n.unsignedValues[value], marking: n.marking, unsignedValues: n.unsignedValues}
}

// field returns a member that some generation's schema has. Another spelling
// of its name is outside the schema, so it counts only where it is not unsigned.
func (n *node) field(name string) *node {
	if exact := n.value.Get(name); exact != nil && exact.Kind != jsontree.Null {
		return n.child(name, exact).mark(markKnown)
	}
	return n.extra(name)
}

// extra returns the first of the named members, which are outside the schema, in any spelling. It never returns an unsigned one.
func (n *node) extra(names ...string) *node {
	if n.is(jsontree.Object) && !n.unsigned {
		for _, name := range names {
			for _, member := range n.value.Members {
				if member.Value.Kind != jsontree.Null && SameName(member.Name, name) && !n.unsignedValues[member.Value] {
					return n.child(member.Name, member.Value).mark(markKnown)
				}
			}
		}
	}
	return n.child(names[0], nil)
}

// signedPart returns an object without its unsigned members, for one that is outside the schema as a whole.
func (n *node) signedPart() *node {
	if len(n.unsignedValues) == 0 || !n.is(jsontree.Object) {
		return n
	}
	part := *n
	part.value = &jsontree.Value{Kind: jsontree.Object, Members: slices.DeleteFunc(slices.Clone(n.value.Members),
		func(m jsontree.Member) bool { return n.unsigned || n.unsignedValues[m.Value] })}
	return &part
}

func (n *node) isWhollySigned() bool {
	for child := range n.unmarking().children() {
		if !child.isWhollySigned() {
			return false
		}
	}
	return !n.unsigned
}

// or returns n, or other where n is absent and other is not.
func (n *node) or(other *node) *node {
	if !n.present() && other.present() {
		return other
	}
	return n
}

func (n *node) present() bool { return n.value != nil && n.value.Kind != jsontree.Null }

func (n *node) is(kind jsontree.Kind) bool { return n.value.Is(kind) }

// isEmpty is true of an absent value, null, "", [] and {}.
func (n *node) isEmpty() bool { return !n.present() || n.value.Text == "" && size(n.value) == 0 }

// scalar returns the text of a string, a number or a boolean.
func (n *node) scalar() string {
	if !n.present() {
		return ""
	}
	return strings.TrimSpace(n.mark(markTaken).value.Text)
}

// children yields an array's items or an object's members.
func (n *node) children() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if n.value == nil {
			return
		}
		for i, item := range n.value.Items {
			if !yield(n.child(strconv.Itoa(i), item).mark(markKnown)) {
				return
			}
		}
		for _, member := range n.value.Members {
			if !yield(n.child(member.Name, member.Value).mark(markKnown)) {
				return
			}
		}
	}
}

func (n *node) pointer() string {
	if n.parent == nil {
		return ""
	}
	return jsontree.Child(n.parent.pointer(), Cut(n.token, 100))
}

// String names the place in a message.
func (n *node) String() string {
	if n.parent != nil && n.parent.is(jsontree.Array) {
		return "item " + n.token + " of " + n.parent.String()
	}
	return Quote(n.token)
}

// What the reader did with a value, as marks on its copy of the document.
// A member without any is outside the schema, and was not taken.
const (
	// markKnown is for a value that is in the schema, or that the reader looked for outside it.
	markKnown jsontree.Mark = 1 << iota
	// markTaken is for a scalar that went into the Card.
	markTaken
	// markRespelled is for a scalar that went into the Card in another form, which reader.respellings holds.
	markRespelled
	// markWhole is for an object or a list that went into the Card as JSON.
	markWhole
	// markDropped is for a value that the Card does not show, with all that is in it.
	markDropped
	// markUnordered is for skills and tags, whose order means nothing.
	markUnordered
)

func (n *node) mark(mark jsontree.Mark) *node {
	if n.marking && n.value != nil {
		n.value.Mark |= markKnown | mark
	}
	return n
}

// unmarking returns the same place, for a look that takes nothing from it.
func (n *node) unmarking() *node {
	other := *n
	other.marking = false
	return &other
}

// readAs notes the form in which a value went into the Card, where "" is none, and returns that form.
func (r *reader) readAs(n *node, form string) string {
	switch {
	case !n.present() || form == n.value.Text:
	case form == "":
		n.mark(markDropped)
	default:
		r.respellings[n.mark(markRespelled).value] = form
	}
	return form
}
