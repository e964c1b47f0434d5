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

// fieldSet has a bit for each field in which a word occurs. How often it occurs there is not
// counted, while the field's length is, so repeating a word can only lower an agent's score.
type fieldSet uint8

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

// fieldWeights is what a word gains by being in each field of one agent.
type fieldWeights [fieldCount]float64

func weighFields(lengths [fieldCount]int) (weights fieldWeights) {
	for f, m := range fieldModels {
		weights[f] = m.weight / (1 - m.lengthPenalty + m.lengthPenalty*float64(lengths[f])/m.typicalLength)
	}
	return weights
}

// impact is BM25F's saturated term frequency, from 1 to maxImpact.
func (w *fieldWeights) impact(in fieldSet) uint8 {
	frequency := 0.0
	for f, weight := range w {
		if in&(1<<f) != 0 {
			frequency += weight
		}
	}
	return uint8(math.Ceil(maxImpact * frequency / (saturation + frequency)))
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
