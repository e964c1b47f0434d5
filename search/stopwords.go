package search

import "strings"

// stopWords are English function words, the remains of contractions, and the courtesies of a request.
var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a an the this that these those some any each every all both either neither few more most other another such
		no nor not only own same much many several
		i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
		she her hers herself it its itself they them their theirs themselves
		someone something anyone anything everyone everything
		what which who whom whose when where why how whether
		am is are was were be been being have has had having do does did doing
		can could may might must shall should will would cannot
		and but if or because as until while so than then also too very just however though although
		of at by for with about against between among into onto through during before after above below
		to from up down in out on off over under upon within without via per
		again further once here there
		s t d m re ve ll don doesn didn isn aren wasn weren haven hasn hadn couldn shouldn wouldn
		please kindly hi hello hey thanks thank want need like`) {
		set[word] = true
	}
	return set
}()

func isStopWord(word string) bool { return stopWords[word] }

// lightWords are everyday words that frame a request and say little about its subject. Requests use
// them far more than cards do, so their rarity among cards overrates them. They are held as stems.
var lightWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		help assist find get give tell show know look see make take use try go come let put keep ask say think wonder
		provide offer suggest recommend include understand explain appreciate interest able possible available
		good great best better well really right sure new different various specific particular certain
		relevant related regarding based detailed current currently now today
		one two first next last lot bit way thing kind type information detail`) {
		set[string(stem([]byte(word)))] = true
	}
	return set
}()
