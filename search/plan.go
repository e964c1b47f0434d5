package search

import (
	"math"
	"slices"
	"strings"
)

const (
	// maxQueryWords keeps the sum of word scores below exactNameScore.
	maxQueryWords = maxTextCharacters
	// maxCorrected bounds the scans of the vocabulary for one query.
	maxCorrected = 8
)

// The shares of its weight that a query word has when it is guessed at, light, or said more than once.
const (
	guessedShare  = 0.4
	lightShare    = 0.5
	repeatedShare = 1.3
)

// queryWord is one distinct word of a query.
type queryWord struct {
	spelling, stem []byte
	repeated       bool
}

// weight is a word's part in the score, given the number of public agents that have it.
func (w queryWord) weight(having, agents int, share float64) int64 {
	if lightWords[string(w.stem)] {
		share *= lightShare
	}
	if w.repeated {
		share *= repeatedShare
	}
	return min(int64(math.Ceil(share*float64(rarity(having, agents)))), maxWeight)
}

// queryWords leaves out stop words, unless there is nothing else. Those then match names and tags.
func queryWords(text string) []queryWord {
	if text == "" {
		return nil
	}
	t := tokens{forQuery: true}
	if t.read(text); len(t.data) == 0 {
		t.keepStopWords = true
		t.read(text)
	}
	var words []queryWord
	places := map[string]int{}
	for data := t.data; len(data) > 0 && len(words) < maxQueryWords; {
		var word queryWord
		word.spelling, data = nextToken(data)
		word.stem = stem(word.spelling)
		if i, seen := places[string(word.stem)]; seen {
			words[i].repeated = true
		} else {
			places[string(word.stem)] = len(words)
			words = append(words, word)
		}
	}
	return words
}

// plan is the words of the index that a query searches for.
type plan struct {
	words       []weightedWord
	corrections map[string]string
	// ceiling is above any score that words can give.
	ceiling float64
}

type weightedWord struct{ id, weight uint32 }

// plan weighs the words on the first page, and follows the bookmark on later ones.
func (s *searcher) plan(words []queryWord, mark *bookmark) plan {
	p := plan{ceiling: weightScale * maxImpact}
	firstPage := mark.after == nil
	agents := int(s.terms.heads[s.terms.idOf(Public)].count)
	var unknown []int
	for i, word := range words {
		id := s.words.find(word.stem)
		if firstPage && s.isVisible(id) {
			mark.weights[i] = word.weight(int(s.words.heads[id].public), agents, 1)
		}
		if weight := mark.weights[i]; weight > 0 {
			p.add(id, weight)
		} else if (firstPage || weight < 0) && len(unknown) < maxCorrected && correctable(word.spelling) {
			unknown = append(unknown, i)
		}
	}
	for _, i := range unknown {
		guesses := s.guess(words[i])
		if len(guesses) == 0 {
			continue
		}
		having := 0
		shown := make([]string, len(guesses))
		for g, guess := range guesses {
			having += int(s.words.heads[guess.word].public)
			shown[g] = string(guess.spelling)
		}
		if firstPage {
			mark.weights[i] = -words[i].weight(having, agents, guessedShare)
		}
		for _, guess := range guesses {
			if !slices.ContainsFunc(p.words, func(w weightedWord) bool { return w.id == guess.word }) {
				p.add(guess.word, -mark.weights[i])
			}
		}
		if p.corrections == nil {
			p.corrections = map[string]string{}
		}
		p.corrections[string(words[i].spelling)] = strings.Join(shown, ", ")
	}
	return p
}

func (p *plan) add(id uint32, weight int64) {
	p.words = append(p.words, weightedWord{id, uint32(weight)})
	p.ceiling += float64(weight * maxImpact)
}

// isVisible reports whether any agent that the caller may see has a word, whatever the filter.
func (s *searcher) isVisible(word uint32) bool {
	h := s.words.heads[word]
	if s.caller.everyone || h.count == 0 {
		return h.count > 0
	}
	if s.caller.public && h.public > 0 {
		return true
	}
	s.spare = s.spare.emptied(len(s.matches))
	for _, group := range s.caller.groups {
		s.terms.list(group).addTo(s.spare)
	}
	return s.words.list(word).countIn(s.spare) > 0
}

// shown turns a score into the number that callers see, in the same order.
func (p *plan) shown(score uint32) float64 {
	exactness, words := score/exactNameScore, score%exactNameScore
	return math.Round((float64(exactness)*p.ceiling+float64(words))*1e5/(weightScale*maxImpact)) / 1e5
}
