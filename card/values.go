package card

import (
	"bytes"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

func (r *reader) wrongType(n *node, want jsontree.Kind) {
	r.add(codeWrongType, n, "The value of %s is %s, and should be %s.", n, n.value.Kind, want)
}

// expect reports a value that is present and of another kind, and returns whether the value is of this kind.
func (r *reader) expect(n *node, kind jsontree.Kind) bool {
	if n.present() && !n.is(kind) {
		r.wrongType(n, kind)
	}
	return n.is(kind)
}

// required reports a field that is absent or an empty string.
func (r *reader) required(n *node) *node {
	if !n.present() || n.is(jsontree.String) && n.scalar() == "" {
		r.add(codeMissingField, n, "The required field %s is missing or empty.", n)
	}
	return n
}

// orInstead returns the standard field, or else what a publisher wrote in its place.
func (r *reader) orInstead(standard, other *node) *node {
	if !standard.isEmpty() || other.isEmpty() {
		return standard
	}
	r.nonstandard(other, standard)
	return other
}

func (r *reader) nonstandard(n, standard *node) {
	r.used(n)
	r.add(codeNonstandardField, n, "The member %s is not standard here, and was read as %s.", n, quoted(standard.pointer()))
}

// used keeps a member that has a finding of its own, and those around it, from being called unknown too.
func (r *reader) used(n *node) {
	for ; n != nil; n = n.parent {
		r.explained[n.value] = true
	}
}

func (r *reader) text(n *node) string {
	r.expect(n, jsontree.String)
	if !n.present() || size(n.value) == 0 {
		return n.scalar()
	}
	// Prose also comes as a list of lines, or by language.
	if english := n.extra("en", "en-US", "text", "name"); english.is(jsontree.String) {
		return english.scalar()
	}
	var parts []string
	for part := range n.children() {
		if part.is(jsontree.String) && !part.unsigned {
			parts = append(parts, part.scalar())
		}
	}
	return strings.Join(parts, " ")
}

var truthSpellings = spellings[string]{"true": {"yes", "1", "on", "enabled", "supported"}}

func (r *reader) flag(n *node) bool {
	r.expect(n, jsontree.Bool)
	if n.is(jsontree.Object) {
		n = n.extra("supported", "enabled")
	}
	_, isTrue := truthSpellings.find(n.scalar())
	r.readAs(n, strconv.FormatBool(isTrue))
	return isTrue
}

// items yields the items of a list that are not null. A single value counts as a list of one.
func (r *reader) items(n *node) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if !r.expect(n, jsontree.Array) {
			_ = n.isEmpty() || yield(n)
			return
		}
		for item := range n.children() {
			if !item.present() {
				r.add(codeWrongType, item, "There is a null in %s, which was passed over.", n)
			} else if !yield(item) {
				return
			}
		}
	}
}

// words reads a list of short strings, which may also come as one string with commas.
func (r *reader) words(n *node) (words []string) {
	for item := range r.items(n) {
		if item == n && n.is(jsontree.String) {
			for word := range strings.SplitSeq(n.scalar(), ",") {
				words = append(words, strings.TrimSpace(word))
			}
		} else {
			words = append(words, r.text(item))
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// checkMembers reports the members that are null, respelled or outside the schema. It runs after the object is read.
func (r *reader) checkMembers(object *node, schema ...string) {
	if !object.is(jsontree.Object) {
		return
	}
	var standards map[string][]byte
	for _, m := range object.value.Members {
		if m.Value.Kind != jsontree.Null && slices.Contains(schema, m.Name) {
			if m.Value.Mark == 0 {
				m.Value.Mark = markKnown | markDropped
			}
			continue
		}
		member := object.child(m.Name, m.Value)
		i := indexOfName(schema, m.Name)
		switch {
		case i < 0 && m.Name != "$schema" && !r.explained[m.Value]:
			r.add(codeUnknownField, member, "The member %s is not in the A2A schema, and was not read.", member)
		case i < 0:
		case !member.present():
			r.add(codeNullField, member.mark(markKnown), "The field %s is null, and was read as absent.", member)
		default:
			if m.Value.Mark == 0 {
				member.mark(markDropped)
			}
			if standards == nil {
				standards = map[string][]byte{}
			}
			if _, known := standards[schema[i]]; !known {
				standards[schema[i]] = encode(object.field(schema[i]).value)
			}
			r.checkSpelling(member, schema[i], standards[schema[i]])
		}
	}
}

func (r *reader) checkSpelling(member *node, name string, valueRead []byte) {
	if value := encode(member.value); valueRead != nil && !bytes.Equal(value, valueRead) {
		r.add(codeConflictingSpelling, member, "The member %s respells %q with another value, %s, and was not read.", member, name, quoted(value))
	} else {
		r.add(codeFieldSpelling, member, "The member %s should be spelled %q.", member, name)
	}
}

func encode(v *jsontree.Value) []byte {
	if v == nil {
		return nil
	}
	return v.AppendJSON(nil)
}
