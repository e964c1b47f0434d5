package card

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOrdinaryAgentIsNotAbridged(t *testing.T) {
	reading := readEdited(t, `"description":"`+strings.Repeat("é", shownTextRunes)+`"`)
	short, signature, cut := Abridge(reading.Card, reading.Signature)
	wantEqual(t, asJSON(t, []any{short, signature, cut}), asJSON(t, []any{reading.Card, reading.Signature, false}))
}

func TestAbridgedAgentIsSmallWhereverItsCardIsLarge(t *testing.T) {
	long := strings.Repeat("x", 900_000)
	for name, members := range map[string]string{
		"description": `"description":"` + long + `"`,
		"skill":       `"skills":[{"name":"` + long + `"}]`,
		"tag":         `"skills":[{"tags":["` + long[:MaxWordBytes] + `"]}]`,
		"examples":    `"skills":[{"examples":[` + numbered(`"example number %d"`, 40_000) + `]}]`,
		"schemes":     `"securitySchemes":{` + numbered(`"scheme-%d":"jwt"`, 9000) + `}`,
		"scopes":      `"securityRequirements":[{"schemes":{"a":"` + numbered(`s%d`, 9000) + `"}}]`,
		"open doors":  `"securityRequirements":[` + strings.Repeat(`{},`, 9000) + `{}]`,
		"tenant":      `"supportedInterfaces":[{"url":"https://acme.com/","tenant":"` + long + `"}]`,
	} {
		t.Run(name, func(t *testing.T) {
			agent := readEdited(t, members).Card
			whole := asJSON(t, agent)
			short, _, cut := Abridge(agent, Signature{})
			if size := len(asJSON(t, short)); !cut || size > shownSkillBytes {
				t.Errorf("cut: %t, and %d bytes of %d", cut, size, len(whole))
			}
			wantEqual(t, asJSON(t, agent) == whole, true)
		})
	}
}

func TestAbridgedDiffShowsWhereLongValuesPart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		filler := []string{"a", "é", "語", "🙂"}[random.IntN(4)]
		start, end := strings.Repeat(filler, random.IntN(2)*random.IntN(70_000)), strings.Repeat(filler, 70_000)
		shown, cut := AbridgeDiff([]Difference{{Kind: DiffChanged, Before: start + "OLD" + end, After: start + "NEW" + end}})
		row := shown[0]
		wantEqual(t, cut && strings.Contains(row.Before, "OLD") && strings.Contains(row.After, "NEW"), true)
		wantEqual(t, utf8.ValidString(row.After) && utf8.RuneCountInString(row.After) <= shownValueRunes, true)
	}
}

func TestAbridgedDiffLeavesOutTheLastOfManyRows(t *testing.T) {
	rows := Diff(Reading{}, readEdited(t, `"skills":[`+numbered(`{"id":"s%d"}`, MaxSkills)+`]`))
	shown, cut := AbridgeDiff(rows)
	wantEqual(t, cut && len(shown) < len(rows), true)

	ordinary := []Difference{{Kind: DiffAdded, After: strings.Repeat("x", 5*shownValueRunes)}}
	shown, cut = AbridgeDiff(ordinary)
	wantEqual(t, cut, false)
	wantEqual(t, shown, ordinary)
}
