package synth

import (
	"bytes"
	"math/rand/v2"
	"net/url"
	"reflect"
	"testing"

	"github.com/agentdex-project/agentdex/card"
)

func read(t *testing.T, g *Generator, i, revision int) card.Card {
	t.Helper()
	doc, err := card.Parse(g.Card(i, revision))
	if err != nil {
		t.Fatal(err)
	}
	reading := doc.Read(card.Origin{CardURL: &url.URL{Scheme: "https", Host: g.Host(i)}}, card.Signature{Status: card.Unsigned})
	for _, finding := range reading.Findings {
		if finding.Level != "note" {
			t.Fatalf("card %d: %+v", i, finding)
		}
	}
	return reading.Card
}

func TestCardsAreValidAndRevisionsChangeOnlyText(t *testing.T) {
	const cards = 500
	g, size, hosts, generations := New(1), 0, map[string]bool{}, map[string]bool{}
	for i := range cards {
		a, b := read(t, g, i, 0), read(t, g, i, 1)
		if a.Description == b.Description || a.Provider != b.Provider || !reflect.DeepEqual(a.Auth, b.Auth) || !reflect.DeepEqual(a.Interfaces, b.Interfaces) {
			t.Fatalf("card %d changed from %+v to %+v", i, a, b)
		}
		size, hosts[g.Host(i)], generations[a.Generation] = size+len(g.Card(i, 0)), true, true
	}
	if mean := size / cards; mean < 1700 || mean > 2300 || len(hosts) != cards || !generations["1.0"] || !generations["0.3"] {
		t.Errorf("%d bytes a card, %d hosts, generations %v", mean, len(hosts), generations)
	}
}

func TestSeedDecidesTheCards(t *testing.T) {
	if first := New(1).Card(7, 2); !bytes.Equal(first, New(1).Card(7, 2)) || bytes.Equal(first, New(2).Card(7, 2)) {
		t.Error("a card must be the same for the same seed, and differ for another")
	}
}

func TestTagsFollowZipfsLaw(t *testing.T) {
	g, r, counts := New(1), rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range 100_000 {
		counts[g.Tag(r)]++
	}
	if first, tenth := counts[g.CommonestTag()], counts[g.tags.items[9]]; first < 9*tenth || first > 11*tenth || len(counts) < 4000 {
		t.Errorf("the first of %d tags was drawn %d times, and the tenth %d", len(counts), first, tenth)
	}
}
