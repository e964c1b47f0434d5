package agent

import (
	"maps"
	"regexp"
	"slices"

	"github.com/agentdex-project/agentdex/card"
)

// The rows of a diff that skillTexts tells apart more finely.
var (
	wholeSkill = regexp.MustCompile(`(?s)^skills\[.*\]$`)
	skillText  = regexp.MustCompile(`(?s)^(tags|skills\[.*\]\.(name|description|tags|examples))$`)
)

// changedValues returns what a version changes in the accepted one, apart from the members that keep changing by themselves.
func (a Agent) changedValues(version *Version, volatile Churn) (values []Risk) {
	if a.Accepted == nil {
		return nil
	}
	was, is := a.Accepted.Reading, version.Reading
	ignored := map[string]bool{}
	for _, extra := range slices.Concat(was.Extras, is.Extras) {
		ignored[extra.Path] = ignored[extra.Path] || volatile.hides(extra, volatileAfter)
	}
	changes := changedSkillTexts(was.Card, is.Card)
	for _, row := range card.Diff(was, is) {
		isInTexts := skillText.MatchString(row.Path) || (row.Kind == card.DiffAdded && wholeSkill.MatchString(row.Path))
		if !ignored[row.Path] && !isInTexts {
			changes = append(changes, row.Path+" "+row.After)
		}
	}
	for _, change := range changes {
		values = append(values, Risk{Code: riskValue, Subject: card.Hash([]byte(change))})
	}
	return values
}

// changedSkillTexts names each tag or other text by itself, so that it is known again beside others, or in another skill.
func changedSkillTexts(before, after card.Card) (changes []string) {
	was, is := skillTexts(before), skillTexts(after)
	for _, text := range slices.Sorted(maps.Keys(is)) {
		if _, isOld := was[text]; !isOld {
			changes = append(changes, "with "+text)
		}
	}
	for _, text := range slices.Sorted(maps.Keys(was)) {
		// A name or description that gives way to another is not itself what was refused.
		if _, stays := is[text]; !stays && was[text] {
			changes = append(changes, "without "+text)
		}
	}
	return changes
}

// skillTexts maps a card's tags and its skills' texts, in the form that search compares, to whether each is an item of a list.
func skillTexts(c card.Card) map[string]bool {
	texts := map[string]bool{}
	for _, tag := range c.Tags {
		texts["tag "+card.NormalizeTag(tag)] = true
	}
	for _, skill := range c.Skills {
		texts["name "+card.Fold(skill.Name)] = false
		if skill.Description != "" {
			texts["description "+card.Fold(skill.Description)] = false
		}
		for _, example := range skill.Examples {
			texts["example "+card.Fold(example)] = true
		}
	}
	return texts
}
