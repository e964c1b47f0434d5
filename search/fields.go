package search

import "math"

// field is a part of an agent's text with its own weight in BM25F.
type field uint8

const (
	fieldName field = iota
	fieldDescription
	fieldOwner // the provider and the domain
	fieldTags
	fieldSkillNames
	fieldSkillDescriptions
	fieldExamples
	fieldCount
)

// usage is how one agent uses one word. A field counts once however often the word is in it.
type usage struct {
	fields uint8 // a bit for each
	times  int32
}

func (u *usage) add(in field) {
	u.fields |= 1 << in
	u.times++
}

// Lengths are measured against fixed typical ones and not the registry's averages. A word's impact
// then depends on its own agent alone: it is computed once, and is the same on every replica.
var fieldModels = [fieldCount]struct{ weight, typicalLength, lengthPenalty float64 }{
	fieldName:              {2, 3, 0.5},
	fieldDescription:       {1, 20, 0.4},
	fieldOwner:             {0.7, 5, 0.5},
	fieldTags:              {1.2, 10, 0.75},
	fieldSkillNames:        {1.2, 10, 0.5},
	fieldSkillDescriptions: {0.7, 40, 0.5},
	fieldExamples:          {0.5, 30, 0.5},
}

// saturation is BM25's k1.
const saturation = 1.5

// An honest card uses a word up to ten times, and once more for every eight words that it has.
const (
	honestRepeats  = 10
	wordsPerRepeat = 8
)

// textModel scores the words of one agent.
type textModel struct {
	weights        [fieldCount]float64
	allowedRepeats float64
}

func newTextModel(lengths [fieldCount]int) textModel {
	t := textModel{allowedRepeats: honestRepeats}
	for f, m := range fieldModels {
		// Below half the typical length, a field gains nothing by saying less.
		relativeLength := max(float64(lengths[f])/m.typicalLength, 0.5)
		// The conversion keeps processors that fuse operations from rounding differently.
		t.weights[f] = m.weight / (1 - m.lengthPenalty + float64(m.lengthPenalty*relativeLength))
		t.allowedRepeats += float64(lengths[f]) / wordsPerRepeat
	}
	return t
}

// impact is BM25F's saturated term frequency, from 1 to maxImpact, lowered for a word that is overused.
func (t *textModel) impact(u usage) uint8 {
	frequency := 0.0
	for f, weight := range t.weights {
		if u.fields&(1<<f) != 0 {
			frequency += weight
		}
	}
	honesty := min(t.allowedRepeats/float64(u.times), 1)
	return uint8(math.Ceil(maxImpact * honesty * frequency / (saturation + frequency)))
}

const (
	// weightScale turns an inverse document frequency into a whole number, so that sums are exact.
	weightScale = 48
	// maxWeight is above the weight of a word that no public agent has, in a full index.
	maxWeight = 18 * weightScale
)

// rarity is BM25's inverse document frequency, from 1 to maxWeight.
func rarity(having, agents int) int64 {
	having = min(having, agents)
	return int64(math.Ceil(weightScale * math.Log(1+(float64(agents-having)+0.5)/(float64(having)+0.5))))
}
