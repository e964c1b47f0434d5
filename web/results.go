package web

import (
	"cmp"
	"hash/crc32"
	"html/template"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/search"
)

const tagsInResult = 4

// result is one agent of a list. Text is joined ahead, as each action of a template costs about a microsecond.
type result struct {
	ID, Name, Domain, Provider, Description, Facts string
	Monogram                                       monogram
	Marks                                          template.HTML
	Tags                                           []link
	Matched                                        []string
}

func newResults(hits []search.Hit) []result {
	results := make([]result, len(hits))
	for i, hit := range hits {
		agent := hit.Decode(search.Labels).Agent
		r := result{
			ID:          agent.ID,
			Name:        cmp.Or(agent.Name, agent.Domain),
			Domain:      agent.Domain,
			Provider:    agent.Provider.Organization,
			Description: agent.Description,
			Facts:       "Updated " + ago(agent.UpdatedAt),
			Monogram:    newMonogram(agent.Name, agent.Domain),
			Marks:       marks(agent),
		}
		tags := slices.Concat(agent.CuratorTags, agent.Tags)
		for _, tag := range tags[:min(len(tags), tagsInResult)] {
			r.Tags = append(r.Tags, link{Label: tag, URL: tagURL(tag)})
		}
		for _, id := range hit.MatchedSkills {
			r.Matched = append(r.Matched, skillName(agent.Skills, id))
		}
		results[i] = r
	}
	return results
}

// skillName gives the id of a skill that the summary had no room for.
func skillName(skills []card.Skill, id string) string {
	for _, skill := range skills {
		if skill.ID == id && skill.Name != "" {
			return skill.Name
		}
	}
	return card.Cut(id, 60)
}

// monogram stands in for an agent's icon, since showing that would tell its host who browses.
type monogram struct{ Letter, Hue string }

const hues = 8

func newMonogram(name, domain string) monogram {
	m := monogram{Letter: "·", Hue: strconv.Itoa(int(crc32.ChecksumIEEE([]byte(domain)) % hues))}
	for _, c := range name + domain {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			m.Letter = strings.ToUpper(string(c))
			break
		}
	}
	return m
}
