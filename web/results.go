package web

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

const tagsInResult = 4

// summary is the part of an agent's summary that lists show.
type summary struct {
	ID          string `json:"id"`
	Domain      string `json:"domain"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Provider    struct {
		Organization string `json:"organization"`
	} `json:"provider"`
	Tags        []string `json:"tags"`
	CuratorTags []string `json:"curatorTags"`
	Skills      []struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	} `json:"skills"`
	Signature struct {
		Status    card.Verdict   `json:"status"`
		KeySource card.KeySource `json:"keySource"`
	} `json:"signature"`
	DomainVerified bool        `json:"domainVerified"`
	Health         wire.Health `json:"health"`
	Featured       bool        `json:"featured"`
	Private        bool        `json:"private"`
	UpdatedAt      time.Time   `json:"updatedAt"`
}

// The registry wrote the summaries, so looking for repeated names would be wasted work.
var ownJSON = jsontext.AllowDuplicateNames(true)

func readSummaries(hits []search.Hit) ([]summary, error) {
	summaries := make([]summary, len(hits))
	for i, hit := range hits {
		if err := json.Unmarshal(hit.Summary, &summaries[i], ownJSON); err != nil {
			return nil, fmt.Errorf("reading an agent's summary: %w", err)
		}
	}
	return summaries, nil
}

// result is one agent of a list. Text is joined ahead, as each action of a template costs about a microsecond.
type result struct {
	ID, Name, Domain, Provider, Description, Facts string
	Monogram                                       monogram
	Marks                                          marks
	Tags                                           []link
	Matched                                        []string
}

func newResults(hits []search.Hit) ([]result, error) {
	summaries, err := readSummaries(hits)
	results := make([]result, len(summaries))
	for i, s := range summaries {
		r := result{
			ID: s.ID, Name: cmp.Or(s.Name, s.Domain), Domain: s.Domain, Provider: s.Provider.Organization, Description: s.Description,
			Facts: "Updated " + ago(s.UpdatedAt), Monogram: newMonogram(s.Name, s.Domain),
			Marks: marks{Signature: s.Signature.Status, KeySource: s.Signature.KeySource, Proven: s.DomainVerified, Health: s.Health, Featured: s.Featured, Private: s.Private},
		}
		tags := slices.Concat(s.CuratorTags, s.Tags)
		for _, tag := range tags[:min(len(tags), tagsInResult)] {
			r.Tags = append(r.Tags, link{Label: tag, URL: tagURL(tag)})
		}
		for _, id := range hits[i].MatchedSkills {
			r.Matched = append(r.Matched, s.skillName(id))
		}
		results[i] = r
	}
	return results, err
}

// skillName gives the id of a skill that the summary had no room for.
func (s summary) skillName(id string) string {
	for _, skill := range s.Skills {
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
