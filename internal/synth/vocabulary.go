package synth

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// commonWords head the vocabulary, so that the commonest words are real ones with real stems.
var commonWords = strings.Fields(`data search report payment order customer document weather travel invoice code image market
	schedule translate summary email price review policy expense contract ticket inventory shipping forecast research support
	security account calendar booking audio video news finance health legal sales budget tax risk meeting product recipe map`)

// fillers make sentences as long as real ones, and give an index stop words to drop.
var fillers = strings.Fields("the and for with of to a in from your")

// zipf draws the item of rank k with a chance proportional to 1/k, which rand.Zipf cannot do.
type zipf struct {
	items      []string
	cumulative []float64
}

func newZipf(items []string) zipf {
	z := zipf{items: items, cumulative: make([]float64, len(items))}
	sum := 0.0
	for i := range items {
		sum += 1 / float64(i+1)
		z.cumulative[i] = sum
	}
	return z
}

func (z zipf) draw(r *rand.Rand) string {
	i, _ := slices.BinarySearch(z.cumulative, r.Float64()*z.cumulative[len(z.items)-1])
	return z.items[i]
}

// distinct extends items to a length with new values from invent.
func distinct(items []string, length int, invent func() string) []string {
	seen := make(map[string]bool, length)
	for _, item := range items {
		seen[item] = true
	}
	for len(items) < length {
		if item := invent(); !seen[item] {
			seen[item] = true
			items = append(items, item)
		}
	}
	return items
}

// inventWord returns five to eight letters that can be pronounced.
func inventWord(r *rand.Rand) string {
	const consonants, vowels = "bcdfgklmnprstvz", "aeiou"
	word := make([]byte, 5+r.IntN(4))
	for i := range word {
		word[i] = pick(r, []byte([]string{consonants, vowels}[i%2]))
	}
	return string(word)
}

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
