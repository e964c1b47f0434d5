package search

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	maxGuesses = 3
	// The shortest words that are completed, that may have one slip, and that may have two.
	minPrefixLength   = 3
	minOneSlipLength  = 4
	minTwoSlipsLength = 9
	// minStemSlipLength is the shortest stem that may have a slip: short ones are too close to each other.
	minStemSlipLength = 6
	// minBeginningLength is the shortest word that stands in for a longer one.
	minBeginningLength = 4
)

// shape sums up a spelling, so that one pass over an array rules out nearly all of the vocabulary.
// It has the length in its upper 6 bits and a bit for each letter below. Zero is no spelling.
type shape uint32

const letterBits = 26

func shapeOf(word []byte) shape {
	var letters, length shape
	for _, r := range string(word) {
		letters |= 1 << (r % letterBits)
		length++
	}
	return min(length, 63)<<letterBits | letters
}

func (s shape) length() int { return int(s >> letterBits) }

func (s shape) letters() uint32 { return uint32(s) % (1 << letterBits) }

// guess is a word of the index that a query word may have meant.
type guess struct {
	word     uint32
	spelling []byte
	// slips is 0 for a completion.
	slips int
	uses  int32
}

// correctable leaves out numbers, where a near miss is another thing altogether.
func correctable(word []byte) bool {
	return utf8.RuneCount(word) >= minPrefixLength && bytes.ContainsFunc(word, unicode.IsLetter) && !isStopWord(string(word))
}

// guess returns the commonest completions of a word, or else the commonest of the nearest spellings,
// or else the longest word that it starts with, such as "crypto" for "cryptocurrency".
func (s *searcher) guess(word queryWord) []guess {
	// A word with digits is an identifier, and one that is nearly the same names something else.
	if bytes.ContainsFunc(word.spelling, unicode.IsNumber) {
		return bestGuesses(s.near(word.spelling, 0), maxGuesses)
	}
	found := s.near(word.spelling, allowedSlips(word.spelling))
	if len(found) == 0 {
		found = s.nearStems(word.stem)
	}
	if len(found) == 0 {
		return bestGuesses(s.beginnings(word.stem), 1)
	}
	if found[0].slips > 0 {
		return bestGuesses(found, 1)
	}
	return bestGuesses(found, maxGuesses)
}

func allowedSlips(word []byte) int {
	switch length := utf8.RuneCount(word); {
	case length >= minTwoSlipsLength:
		return 2
	case length >= minOneSlipLength:
		return 1
	default:
		return 0
	}
}

// near returns the spellings that are the fewest slips from a word.
func (s *searcher) near(word []byte, allowed int) []guess {
	wanted := shapeOf(word)
	runes := bytes.Runes(word)
	var found []guess
	for i, other := range s.shapes {
		lacking := wanted.letters() &^ other.letters()
		if bits.OnesCount32(lacking) > allowed {
			continue
		}
		id := uint32(i)
		longer := other.length() - wanted.length()
		slips := allowed + 1
		if lacking == 0 && longer > 0 && bytes.HasPrefix(s.spellings.text(id), word) {
			slips = 0
		} else if max(longer, -longer, bits.OnesCount32(other.letters()&^wanted.letters())) <= allowed {
			slips = editDistance(runes, s.spellings.text(id), allowed)
		}
		if slips > allowed {
			continue
		}
		if g, usable := s.guessAt(id); usable {
			g.slips, allowed = slips, slips
			found = append(found, g)
		}
	}
	return slices.DeleteFunc(found, func(g guess) bool { return g.slips > allowed })
}

// nearStems returns the spellings whose stem is one slip from a word's, such as "forecasts" for "forcast".
func (s *searcher) nearStems(stem []byte) (found []guess) {
	wanted := shapeOf(stem)
	runes := bytes.Runes(stem)
	if wanted.length() < minStemSlipLength {
		return nil
	}
	for id, other := range s.shapes {
		if bits.OnesCount32(wanted.letters()&^other.letters()) > 1 || other.length() <= wanted.length() {
			continue
		}
		if editDistance(runes, s.words.text(s.spellings.uses[id].owner), 1) > 1 {
			continue
		}
		if g, usable := s.guessAt(uint32(id)); usable {
			g.slips = 1
			found = append(found, g)
		}
	}
	return found
}

// beginnings returns the spellings of the longest word whose stem starts another.
func (s *searcher) beginnings(stem []byte) (found []guess) {
	for end := len(stem) - 1; end > 0 && len(found) == 0 && utf8.RuneCount(stem[:end]) >= minBeginningLength; end-- {
		for id := range s.spellings.of(s.words.find(stem[:end])) {
			if g, usable := s.guessAt(id); usable {
				found = append(found, g)
			}
		}
	}
	return found
}

func (s *searcher) guessAt(spelling uint32) (g guess, usable bool) {
	g = guess{word: s.spellings.uses[spelling].owner, spelling: s.spellings.text(spelling), uses: s.spellings.visibleUses(spelling, s.caller)}
	return g, g.uses > 0 && !isStopWord(string(g.spelling))
}

// bestGuesses picks the most used spellings, each of another word.
func bestGuesses(found []guess, limit int) []guess {
	var best []guess
	for len(found) > 0 && len(best) < limit {
		next := slices.MinFunc(found, func(a, b guess) int {
			return cmp.Or(cmp.Compare(b.uses, a.uses), bytes.Compare(a.spelling, b.spelling))
		})
		best = append(best, next)
		found = slices.DeleteFunc(found, func(g guess) bool { return g.word == next.word })
	}
	return best
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours. It gives up past limit.
func editDistance(a []rune, b []byte, limit int) int {
	var rows [3][maxTokenBytes + 1]uint8
	older, above, row := &rows[0], &rows[1], &rows[2]
	for i := range len(a) + 1 {
		row[i] = uint8(i)
	}
	var previous rune
	for _, r := range string(b) {
		older, above, row = above, row, older
		row[0] = above[0] + 1
		least := row[0]
		for i, own := range a {
			cost := above[i]
			if own != r {
				cost = 1 + min(cost, above[i+1], row[i])
				if i > 0 && own == previous && a[i-1] == r {
					cost = min(cost, 1+older[i-1])
				}
			}
			row[i+1] = cost
			least = min(least, cost)
		}
		if int(least) > limit {
			return limit + 1
		}
		previous = r
	}
	return int(row[len(a)])
}
