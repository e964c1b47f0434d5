package search

import "encoding/binary"

// record is what the index keeps of an agent beside its summary, as sections that each start with their size:
//
//	the ids of its tags, which are the facet most asked for; its other term ids; label ids; the number of skills, which has no size;
//	for each skill its id, the spellings of its heading and those of its body;
//	the remaining spellings.
//
// Ids are varints, and common texts tend to have low ones.
type record []byte

func (r *record) number() uint32 {
	if first := (*r)[0]; first < 0x80 {
		*r = (*r)[1:]
		return uint32(first)
	}
	if second := (*r)[1]; second < 0x80 {
		value := uint32((*r)[0]&0x7f) | uint32(second)<<7
		*r = (*r)[2:]
		return value
	}
	value, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return uint32(value)
}

// startsNumber reports whether an id begins at this place in a section of ids.
func (r record) startsNumber(at int) bool { return at == 0 || r[at-1] < 0x80 }

// firstByte is the byte that an id begins with.
func firstByte(id uint32) byte {
	var encoded [binary.MaxVarintLen32]byte
	binary.PutUvarint(encoded[:], uint64(id))
	return encoded[0]
}

func (r *record) section() record {
	size := r.number()
	section := (*r)[:size]
	*r = (*r)[size:]
	return section
}

// appendIDs reads a section of ids.
func (r record) appendIDs(ids []uint32) []uint32 {
	for len(r) > 0 {
		ids = append(ids, r.number())
	}
	return ids
}

// skills moves past the terms and labels, and returns the number of skills.
func (r *record) skills() int {
	r.section()
	r.section()
	r.section()
	return int(r.number())
}

// recordWriter builds a record in memory that it reuses.
type recordWriter struct{ done, open []byte }

func (w *recordWriter) id(id uint32) { w.open = binary.AppendUvarint(w.open, uint64(id)) }

func (w *recordWriter) number(n int) { w.done = binary.AppendUvarint(w.done, uint64(n)) }

func (w *recordWriter) text(text string) {
	w.done = appendSection(w.done, text)
}

func (w *recordWriter) endSection() {
	w.done = appendSection(w.done, w.open)
	w.open = w.open[:0]
}

func appendSection[T string | []byte](dst []byte, section T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(section))), section...)
}
