package search

import (
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

const (
	// exactName is the key under which names are held as terms. No filter uses it.
	exactName = "=name:"
	// maxNameBytes bounds the part of a name that is compared, and so the size of a cursor.
	maxNameBytes = 256
	// queryBytes is the room for an agent's sample queries. The first two are kept even past it.
	queryBytes = 180
)

// analysis is a listing made ready for the index. Making one needs no lock.
type analysis struct {
	Listing
	summary packedSummary
	queries string
	name    Term
	labels  []label
	tokens  tokens
	// passages divide the tokens: passagesPerSkill for each skill, then those of the agent itself.
	passages []passage
	lengths  [fieldCount]int
}

type label struct {
	term     Term
	spelling string
}

type passage struct {
	field field
	end   int // in tokens.data
}

// A skill's passages are its name and tags, which are its heading, then its description and examples.
const (
	passagesPerSkill   = 4
	passagesPerHeading = 2
)

func analyse(listing Listing) *analysis {
	text := listing.Text
	a := &analysis{Listing: listing, name: nameTerm(text.Name), summary: packSummary(listing.Summary, text.Domain)}
	a.queries = keptQueries(text.SampleQueries())
	a.tokens.data = make([]byte, 0, 1024)
	a.passages = make([]passage, 0, passagesPerSkill*len(text.Skills)+5)
	for _, skill := range text.Skills {
		a.read(fieldSkillNames, skill.Name)
		a.read(fieldTags, skill.Tags...)
		a.read(fieldSkillDescriptions, skill.Description)
		a.read(fieldExamples, skill.Examples...)
	}
	// The agent's tags hold those of its skills, each once, so they alone give the field its length.
	a.lengths[fieldTags] = 0
	a.read(fieldTags, text.Tags...)
	a.read(fieldName, text.Name)
	a.read(fieldDescription, text.Description)
	a.read(fieldOwner, text.Provider, text.Domain)
	a.read(fieldExamples, text.Queries...)
	a.findLabels()
	return a
}

// keptQueries returns the sample queries that the index has room for, one on a line.
func keptQueries(queries []string) string {
	size := 0
	for i, query := range queries {
		size += len(query) + 1
		if size > queryBytes && i >= MinSampleQueries {
			return strings.Join(queries[:i], "\n")
		}
	}
	return strings.Join(queries, "\n")
}

func (a *analysis) read(f field, texts ...string) {
	a.tokens.keepStopWords = f == fieldName || f == fieldTags
	a.tokens.length = 0
	for _, text := range texts {
		a.tokens.read(text)
	}
	a.lengths[f] += a.tokens.length
	a.passages = append(a.passages, passage{f, len(a.tokens.data)})
}

// findLabels pairs each tag and provider term with the agent's first spelling of it.
func (a *analysis) findLabels() {
	labelled := make([]bool, len(a.Terms))
	a.labels = make([]label, 0, len(a.Text.Tags)+1)
	add := func(key wire.Key, spelling string) {
		term := NewTerm(key, spelling)
		if i, found := slices.BinarySearch(a.Terms, term); found && !labelled[i] {
			labelled[i] = true
			a.labels = append(a.labels, label{term, cut(spelling, maxNameBytes)})
		}
	}
	add(wire.KeyProvider, a.Text.Provider)
	for _, tag := range a.Text.Tags {
		add(wire.KeyTag, tag)
	}
}

// nameTerm ignores case, accents, separators and enclosing quotes.
func nameTerm(name string) Term {
	if !isASCII(name) {
		name = withoutAccents(name)
	}
	return Term(exactName + cut(card.NormalizeTag(foldCase(unquoted(name))), maxNameBytes))
}

// domainTerm reads a query as a domain, which may be pasted as the address of a site.
func domainTerm(query string) Term {
	host := strings.TrimPrefix(strings.TrimPrefix(unquoted(query), "https://"), "http://")
	return NewTerm(wire.KeyDomain, strings.TrimSuffix(host, "/"))
}

func unquoted(text string) string { return strings.Trim(text, " \t\r\n\"'“”") }
