package search

import (
	"slices"
	"sync"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// Index holds the listed agents. It is safe for concurrent use.
type Index struct {
	mu sync.RWMutex
	// An agent's slot is its place in agents and in every bitset. Slots differ between replicas, so no result may depend on them.
	agents []agent
	// seqs is apart from agents, as ordering reads it for many slots and nothing else.
	seqs      []int64
	records   arena
	freeSlots []uint32
	occupied  bitset
	orders    [orderCount][]uint32
	terms     termIndex
	// words are stems, and spellings the words as they were written.
	words     postings
	spellings spellings
	shapes    []shape // by spelling id

	// The rest is the writer's working memory.
	writer    recordWriter
	wordsSeen []uint32
	usages    []usage // by word id; all empty between agents
}

type agent struct {
	updated int64
	// data is a section of sample queries, the packed summary and, from recordStart, the record.
	data        extent
	recordStart uint32
	name        uint32 // term id
}

// shown returns the parts of an agent that a hit carries.
func (ix *Index) shown(slot uint32) (queries []byte, summary packedSummary) {
	a := &ix.agents[slot]
	summary = ix.records.bytes(a.data)[:a.recordStart]
	queries = summary.section()
	return queries, summary
}

func (ix *Index) record(slot uint32) record {
	a := &ix.agents[slot]
	return ix.records.bytes(a.data)[a.recordStart:]
}

func newIndex() *Index {
	return &Index{records: newArena(), terms: newTermIndex(), words: newPostings(10, true), spellings: newSpellings()}
}

// Len returns the number of agents, private ones included.
func (ix *Index) Len() int {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	return len(ix.agents) - len(ix.freeSlots)
}

// apply locks for one agent at a time, so that searches never wait for a whole batch.
func (ix *Index) apply(update ListingUpdate) {
	for _, seq := range update.Removed {
		ix.replace(seq, nil)
	}
	for _, listing := range update.Put {
		ix.replace(listing.Seq, analyse(listing))
	}
}

// replace adds, changes or, given nil, removes an agent.
func (ix *Index) replace(seq int64, next *analysis) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	at, known := ix.seek(orderSeq, position{seq: seq})
	if !known {
		if next != nil {
			ix.joinOrders(ix.occupy(next))
		}
		return
	}
	slot := ix.orders[orderSeq][at]
	places := ix.placesOf(slot)
	ix.vacate(slot)
	if next == nil {
		ix.leaveOrders(places)
	} else {
		ix.moveInOrders(ix.occupy(next), places)
	}
}

// occupy puts an agent into a free slot and into everything but the orders.
func (ix *Index) occupy(a *analysis) uint32 {
	slot := uint32(len(ix.agents))
	if len(ix.freeSlots) > 0 {
		slot = pop(&ix.freeSlots)
	}
	ix.agents = extended(ix.agents, int(slot)+1)
	ix.seqs = extended(ix.seqs, int(slot)+1)
	ix.seqs[slot] = a.Seq
	ix.occupied = extended(ix.occupied, int(slot/blockSize)+1)
	ix.occupied.add(slot)

	ix.writer.done = append(appendSection(ix.writer.done[:0], a.queries), a.summary...)
	recordStart := uint32(len(ix.writer.done))
	name, seenBy := ix.addTerms(slot, a)
	ix.addWords(slot, a, seenBy)
	ix.agents[slot] = agent{
		updated: a.UpdatedAt.UnixMicro(), name: name,
		data: ix.records.store(ix.writer.done), recordStart: recordStart,
	}
	return slot
}

func (ix *Index) addTerms(slot uint32, a *analysis) (name uint32, seenBy audience) {
	public := slices.Contains(a.Terms, Public)
	ids := make([]uint32, 0, 64)
	text := make([]byte, 0, 128)
	attach := func(term Term) uint32 {
		text = append(text[:0], term...)
		id := ix.terms.attach(text, slot, public, len(ix.agents))
		ids = append(ids, id)
		ix.writer.id(id)
		return id
	}
	attachKind := func(tags bool) {
		for _, term := range a.Terms {
			if key, _ := term.Split(); (key == wire.KeyTag) == tags {
				attach(term)
			}
		}
	}
	attachKind(true)
	ix.writer.endSection()
	attachKind(false)
	name = attach(a.name)
	ix.writer.endSection()

	seenBy = ix.terms.audienceOf(ids)
	for _, l := range a.labels {
		ix.writer.id(ix.terms.acquireLabel(ix.terms.idOf(l.term), l.spelling, seenBy))
	}
	ix.writer.endSection()
	return name, seenBy
}

func (ix *Index) addWords(slot uint32, a *analysis, seenBy audience) {
	passages := a.passages
	start := 0
	writeSection := func(count int) {
		for _, p := range passages[:count] {
			for data := a.tokens.data[start:p.end]; len(data) > 0; {
				var token []byte
				token, data = nextToken(data)
				spelling := ix.acquireSpelling(token, seenBy)
				ix.writer.id(spelling)
				ix.noteWord(spelling, p.field)
			}
			start = p.end
		}
		passages = passages[count:]
		ix.writer.endSection()
	}
	ix.writer.number(len(a.Text.Skills))
	for _, skill := range a.Text.Skills {
		ix.writer.text(card.Cut(skill.ID, maxSkillIDCharacters))
		writeSection(passagesPerHeading)
		writeSection(passagesPerSkill - passagesPerHeading)
	}
	writeSection(len(passages))

	model := newTextModel(a.lengths)
	ix.drainWords(func(word uint32, u usage) {
		ix.words.add(word, newEntry(slot, model.impact(u)), seenBy.public, len(ix.agents))
	})
}

// acquireSpelling stems a token only the first time that the index meets it.
func (ix *Index) acquireSpelling(token []byte, seenBy audience) uint32 {
	id, added := ix.spellings.acquire(token, seenBy)
	if added {
		word, _ := ix.words.intern(stem(token))
		ix.spellings.setOwner(id, word)
		ix.usages = extended(ix.usages, ix.words.limit())
		ix.shapes = extended(ix.shapes, ix.spellings.limit())
		ix.shapes[id] = shapeOf(token)
	}
	return id
}

// noteWord collects the distinct words of one agent, for drainWords.
func (ix *Index) noteWord(spelling uint32, in field) {
	word := ix.spellings.uses[spelling].owner
	if ix.usages[word].times == 0 {
		ix.wordsSeen = append(ix.wordsSeen, word)
	}
	ix.usages[word].add(in)
}

func (ix *Index) drainWords(visit func(word uint32, u usage)) {
	for _, word := range ix.wordsSeen {
		visit(word, ix.usages[word])
		ix.usages[word] = usage{}
	}
	ix.wordsSeen = ix.wordsSeen[:0]
}

// vacate undoes occupy.
func (ix *Index) vacate(slot uint32) {
	r := ix.record(slot)
	terms := r.section().appendIDs(nil)
	terms = r.section().appendIDs(terms)
	seenBy := ix.terms.audienceOf(terms)
	for _, id := range r.section().appendIDs(nil) {
		ix.terms.labels.release(id, seenBy)
	}
	for _, id := range terms {
		ix.terms.detach(id, slot, seenBy.public, len(ix.agents))
	}

	var spellings []uint32
	for range r.number() {
		r.section()
		spellings = r.section().appendIDs(spellings)
		spellings = r.section().appendIDs(spellings)
	}
	for _, id := range r.section().appendIDs(spellings) {
		ix.noteWord(id, fieldName)
		if ix.spellings.release(id, seenBy) {
			ix.shapes[id] = 0
		}
	}
	ix.drainWords(func(word uint32, _ usage) { ix.words.remove(word, slot, seenBy.public, len(ix.agents)) })

	ix.records.free(ix.agents[slot].data)
	ix.agents[slot] = agent{}
	ix.occupied.remove(slot)
	ix.freeSlots = append(ix.freeSlots, slot)
}
