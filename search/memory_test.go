package search

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
)

func liveHeap() int64 {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func assertEmpty(t *testing.T, ix *Index) {
	t.Helper()
	for name, d := range map[string]*dictionary{
		"terms": &ix.terms.dictionary, "labels": &ix.terms.labels.dictionary, "words": &ix.words.dictionary, "spellings": &ix.spellings.dictionary,
	} {
		if left := d.limit() - 1 - len(d.freeIDs); left != 0 {
			t.Errorf("%d %s are left", left, name)
		}
	}
	if left := ix.Len() + len(ix.spellings.byGroup) + len(ix.terms.labels.byGroup); left != 0 {
		t.Errorf("%d agents or counts by group are left", left)
	}
}

func TestMemoryStaysFlatWhileEveryWordIsReplaced(t *testing.T) {
	const agents = 2000
	w, ix, seq := world{rand.New(rand.NewPCG(1, 1))}, newIndex(), int64(0)
	churn := func(rounds int64) int64 {
		for range rounds * agents {
			seq++
			a, fresh := w.agent(), fmt.Sprint(1e6+seq)
			a.Name, a.Domain, a.Tags = "Agent "+fresh, fresh+".test", append(a.Tags, "Tag"+fresh, fmt.Sprint("Batch", seq/100))
			a.Description += fmt.Sprint(" word", fresh, " pair", seq/2, " batch", seq/100)
			ix.apply(ListingUpdate{Put: []Listing{listingOf(seq, a)}, Removed: []int64{seq - agents}})
		}
		return liveHeap()
	}
	empty := liveHeap()
	if early, late := churn(3)-empty, churn(20)-empty; late > early+early/8 || ix.Len() != agents {
		t.Errorf("the index of %d agents grew from %d to %d bytes", ix.Len(), early, late)
	}
}

func TestHugeCardCostsInProportionAndLeavesNothing(t *testing.T) {
	a := described("Huge", "")
	for i := range card.MaxSkills {
		var text strings.Builder
		for word := 0; text.Len() < card.MaxBytes/card.MaxSkills; word++ {
			fmt.Fprintf(&text, "w%dx%d ", i, word)
		}
		a.Skills = append(a.Skills, card.Skill{ID: fmt.Sprint(i), Description: text.String()})
	}
	before := liveHeap()
	ix := indexOf(a)
	if used := liveHeap() - before; used > 20*card.MaxBytes {
		t.Errorf("a card of nothing but new words takes %d bytes", used)
	}
	if got := mustSearch(t, ix, Query{Text: "w999x100"}); got.Total != 1 || got.Hits[0].MatchedSkills[0] != "999" {
		t.Errorf("the last skill's word gives %d hits", got.Total)
	}
	ix.apply(ListingUpdate{Removed: []int64{1}})
	assertEmpty(t, ix)
	put(ix, 2, a)
	if got := mustSearch(t, ix, Query{Text: "w0x0"}).Total; got != 1 {
		t.Errorf("the card gives %d hits when it returns", got)
	}
}

// A failure here means that summaries have changed form, and that phrases should follow.
func TestSummariesPackToAboutHalf(t *testing.T) {
	var whole, small int
	for i := range 100 {
		listing := synthListing(i, 0)
		packed := packSummary(listing.Summary, listing.Text.Domain)
		if got := appendUnpacked(nil, packed); string(got) != string(listing.Summary) || len(got) != unpackedSize(packed) {
			t.Fatalf("%s was unpacked as %s", listing.Summary, got)
		}
		whole, small = whole+len(listing.Summary), small+len(packed)
	}
	if small*100 > whole*55 {
		t.Errorf("%d bytes pack to %d", whole, small)
	}
}
