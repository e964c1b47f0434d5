// Package synth makes seeded agent cards and queries for benchmarks.
package synth

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

const (
	wordCount     = 40_000
	tagCount      = 5_000
	providerCount = 10_000
)

// Generator makes the same cards for the same seed. It is safe for concurrent use.
type Generator struct {
	seed                   uint64
	words, tags, providers zipf
}

// New returns the generator for a seed.
func New(seed uint64) *Generator {
	r := rand.New(rand.NewPCG(seed, 0))
	words := distinct(slices.Clone(commonWords), wordCount, func() string { return inventWord(r) })
	r.Shuffle(len(commonWords), func(i, j int) { words[i], words[j] = words[j], words[i] })
	g := &Generator{seed: seed, words: newZipf(words)}
	g.tags = newZipf(distinct(nil, tagCount, func() string {
		if r.IntN(4) == 0 {
			return g.words.draw(r) + "-" + g.words.draw(r)
		}
		return g.words.draw(r)
	}))
	g.providers = newZipf(distinct(nil, providerCount, func() string {
		return capitalised(inventWord(r)) + " " + pick(r, []string{"Labs", "Systems", "Inc", "Group", "Cloud", "GmbH"})
	}))
	return g
}

// Host returns the host of agent i. No two agents share a registrable domain.
func (g *Generator) Host(i int) string {
	return pick(g.source(i, -1), g.words.items) + "-" + strconv.Itoa(i) + ".example"
}

// Tag draws a tag, as often as cards use it.
func (g *Generator) Tag(r *rand.Rand) string { return g.tags.draw(r) }

// CommonestTag returns the tag that most cards have.
func (g *Generator) CommonestTag() string { return g.tags.items[0] }

// Words draws a query of n words, each as often as cards use it.
func (g *Generator) Words(r *rand.Rand, n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = g.words.draw(r)
	}
	return strings.Join(words, " ")
}

// sentence has from least to most drawn words, with fillers between some.
func (g *Generator) sentence(r *rand.Rand, least, most int) string {
	var s strings.Builder
	s.WriteString(capitalised(g.words.draw(r)))
	for range least - 1 + r.IntN(most-least+1) {
		if r.IntN(3) == 0 {
			s.WriteString(" " + pick(r, fillers))
		}
		s.WriteString(" " + g.words.draw(r))
	}
	return s.String() + "."
}

// source returns one of agent i's independent streams of random numbers.
func (g *Generator) source(i, stream int) *rand.Rand {
	const spread = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(g.seed+uint64(i+1)*spread, uint64(stream)*spread))
}
