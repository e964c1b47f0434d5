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
	"github.com/agentdex-project/agentdex/client/wire"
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

// marks are the short statements beside an agent's name. The agent's page says what each establishes.
// They are made of constants alone, so no publisher's text passes unescaped.
func marks(agent wire.Agent) template.HTML {
	var html strings.Builder
	add := func(applies bool, class, meaning, label string) {
		if applies {
			html.WriteString(`<li class="mark ` + class + `" title="` + meaning + `">` + label + `</li>`)
		}
	}
	signed := agent.Signature.Status == card.Verified
	trusted := agent.Signature.KeySource == card.KeyTrusted
	add(agent.Private, "locked", "Only curators and named groups can see this agent", "Private")
	add(agent.Featured, "starred", "Chosen by a curator of this registry", "Featured")
	add(signed && trusted, "signed good", "The card is signed with a key that the operator trusts for this domain", "Signed, trusted key")
	add(signed && !trusted, "signed good", "The card is signed with a key from its own host, which shows control of that host", "Signed by host")
	add(agent.Signature.Status == card.Partial, "signed warn", "The signature leaves out an authentication address", "Partly signed")
	add(agent.Signature.Status == card.Unverifiable, "alert warn", "The card has a signature that cannot be checked", "Signature unchecked")
	add(agent.Signature.Status == card.Invalid, "alert bad", "The signature does not match the card", "Invalid signature")
	add(agent.DomainVerified, "proven good", "Someone showed this registry that they control the domain", "Domain proven")
	add(agent.Health == wire.HealthUnreachable, "alert bad", "The endpoint did not answer the last probe", "Endpoint down")
	add(agent.Health == wire.HealthNotA2A, "alert warn", "The endpoint answered the last probe, but not as an A2A agent", "Endpoint is not A2A")
	if html.Len() == 0 {
		return ""
	}
	return template.HTML(`<ul class="marks">` + html.String() + `</ul>`)
}
