package card

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// Digest is the same for two readings that differ only in their signatures, in the order of
// skills and tags, and in transient extras. It is "" for a reading of an older Revision.
func (r Reading) Digest() string {
	if r.Substance == "" {
		return ""
	}
	text := []byte(r.Substance)
	for _, extra := range r.Extras {
		if !extra.Transient {
			text = append(strconv.AppendQuote(text, extra.Path), extra.Hash...)
		}
	}
	return Hash(text)
}

// sorter walks a document that has been read, and sorts its values by what the reader did with them.
type sorter struct {
	respellings map[*jsontree.Value]string
	// skillIDs names the items of the list of skills.
	skillIDs map[*jsontree.Value]string
	// path leads to the value in hand.
	path []byte

	substance       []byte
	extras, dropped []Extra
	respelled       []Respelling
}

// account fills in what a reading says beside its Card. It reorders the document.
func (r *reader) account(root *jsontree.Value, reading *Reading) {
	s := sorter{respellings: r.respellings, skillIDs: r.skillIDs, path: make([]byte, 0, 128), substance: make([]byte, 0, 3<<10)}
	root.Members = slices.DeleteFunc(root.Members, isSignatures)
	// The name may come from the card's address, and secrets are masked in the document.
	s.write(reading.Card.Name)
	s.write(reading.SecretsDigest)
	s.value(root)
	reading.Substance = shortHash(s.substance)
	reading.Extras = bounded(s.extras)
	reading.Dropped = bounded(s.dropped)
	reading.Respellings = s.respelled
}

func isSignatures(m jsontree.Member) bool { return m.Name == "signatures" }

// write adds a text to the substance, after its length, so that no two documents run together alike.
func (s *sorter) write(text string) {
	s.substance = strconv.AppendInt(s.substance, int64(len(text)), 10)
	s.substance = append(append(s.substance, ':'), text...)
}

func (s *sorter) value(v *jsontree.Value) {
	if v.Mark&markUnordered != 0 {
		s.putInOrder(v)
	}
	s.substance = append(s.substance, byte(v.Kind), byte(v.Mark))
	switch {
	case v.Mark&(markDropped|markWhole) != 0:
		s.substance = v.AppendJSON(s.substance)
		if v.Mark&markWhole == 0 {
			s.dropped = appendLeaves(s.dropped, s.path, "", v)
		}
	case v.Kind == jsontree.Object:
		s.object(v)
	case v.Kind == jsontree.Array:
		s.list(v)
	default:
		s.scalar(v)
	}
	s.substance = append(s.substance, ';')
}

func (s *sorter) object(v *jsontree.Value) {
	parent := len(s.path)
	for _, member := range v.Members {
		if id, isSkill := s.skillIDs[member.Value]; isSkill {
			s.path = appendKey(s.path[:parent], id)
		} else {
			s.path = appendName(s.path[:parent], member.Name)
		}
		if member.Value.Mark == 0 {
			s.extras = appendLeaves(s.extras, s.path, member.Name, member.Value)
			continue
		}
		s.write(member.Name)
		s.value(member.Value)
	}
	s.path = s.path[:parent]
}

func (s *sorter) list(v *jsontree.Value) {
	parent := len(s.path)
	for i, item := range v.Items {
		s.path = s.path[:parent]
		if size(item) > 0 {
			s.path = appendKey(s.path, s.keyOf(item, i))
		}
		s.value(item)
	}
	s.path = s.path[:parent]
}

// keyOf names an item by what it is, so that its path does not change with the items before it.
func (s *sorter) keyOf(item *jsontree.Value, index int) string {
	if id, isSkill := s.skillIDs[item]; isSkill {
		return id
	}
	return cmp.Or(item.Get("uri").Str(), item.Get("url").Str(), strconv.Itoa(index))
}

func (s *sorter) scalar(v *jsontree.Value) {
	s.write(v.Text)
	form := strings.TrimSpace(v.Text)
	if v.Mark&markRespelled != 0 {
		form = s.respellings[v]
		s.write(form)
	}
	switch {
	case v.Kind == jsontree.Null || form == "":
	case v.Mark&markTaken == 0:
		s.dropped = appendLeaves(s.dropped, s.path, "", v)
	// Of those past the bound, the Card has the meaning, and Substance the bytes.
	case form != v.Text && len(s.respelled) < maxRespellings:
		s.respelled = append(s.respelled, Respelling{Path: string(s.path), Written: Cut(v.Text, maxExtraRunes), Read: Cut(form, maxExtraRunes)})
	}
}

func (s *sorter) putInOrder(v *jsontree.Value) {
	if v.Kind == jsontree.String {
		words := strings.Split(v.Text, ",")
		for i, word := range words {
			words[i] = strings.TrimSpace(word)
		}
		slices.Sort(words)
		v.Text = strings.Join(words, ", ")
	}
	// Skills that share an id are told apart by all that they say.
	encoded := map[*jsontree.Value][]byte{}
	whole := func(item *jsontree.Value) []byte {
		if encoded[item] == nil {
			for _, member := range item.Members {
				if member.Value.Mark&markUnordered != 0 {
					s.putInOrder(member.Value)
				}
			}
			encoded[item] = append(appendKnown(nil, item), encode(item)...)
		}
		return encoded[item]
	}
	slices.SortFunc(v.Items, func(a, b *jsontree.Value) int {
		if order := cmp.Compare(s.sortKey(a), s.sortKey(b)); order != 0 {
			return order
		}
		return bytes.Compare(whole(a), whole(b))
	})
}

func (s *sorter) sortKey(item *jsontree.Value) string {
	if size(item) == 0 {
		return item.Text
	}
	return s.skillIDs[item]
}

// appendKnown leaves out an object's extras, which must not decide an order that its other members can.
func appendKnown(text []byte, object *jsontree.Value) []byte {
	for _, member := range object.Members {
		if member.Value.Mark != 0 {
			text = member.Value.AppendJSON(append(text, member.Name...))
		}
	}
	return append(text, 0)
}
