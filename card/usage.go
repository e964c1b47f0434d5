package card

import "github.com/agentdex-project/agentdex/card/jsontree"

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
