package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

func TestTextFindsItsAgent(t *testing.T) {
	skilled := func(s card.Skill) wire.Agent { return wire.Agent{Card: card.Card{Name: "X", Skills: []card.Skill{s}}} }
	saying := func(text string) wire.Agent { return described("X", text) }
	for name, tc := range map[string]struct {
		agent wire.Agent
		query string
	}{
		"name":                {described("Ledger Keeper", ""), "ledger"},
		"tag":                 {described("X", "", "book-keeping"), "keeping"},
		"skill name":          {skilled(card.Skill{Name: "Ledger"}), "ledger"},
		"skill description":   {skilled(card.Skill{Description: "Keeps a ledger"}), "ledger"},
		"skill tag":           {skilled(card.Skill{Tags: []string{"ledger"}}), "ledger"},
		"example":             {skilled(card.Skill{Examples: []string{"Show my ledger"}}), "ledger"},
		"publisher's query":   {wire.Agent{Queries: []string{"Show my ledger"}}, "ledger"},
		"provider":            {wire.Agent{Card: card.Card{Provider: card.Provider{Organization: "Acme Labs"}}}, "acme"},
		"domain":              {wire.Agent{Domain: "agents.acme.test"}, "acme"},
		"case":                {saying("STRASSE"), "straße"},
		"accent in the card":  {saying("Résumé"), "resume"},
		"accent in the query": {saying("lodz"), "Łódź"},
		"full width":          {saying("ＰＤＦ"), "pdf"},
		"Cyrillic":            {saying("Прогноз погоды"), "ПРОГНОЗ"},
		"Hindi":               {saying("मौसम की जानकारी"), "मौसम"},
		"stem":                {saying("Translates documents"), "translating"},
		"possessive":          {saying("The company’s books"), "companies"},
		"camelCase":           {saying("getExchangeRate"), "exchange"},
		"camelCase whole":     {saying("GitHub"), "github"},
		"acronym":             {saying("PDFReader"), "reader"},
		"acronym's plural":    {saying("PDFs"), "pdfs"},
		"snake_case":          {saying("get_exchange_rate"), "exchange"},
		"Korean":              {saying("오늘 날씨를 알려줍니다"), "날씨"},
		"Korean syllable":     {saying("책을 찾습니다"), "책"},
		"Chinese":             {saying("查询天气预报"), "天气"},
		"Chinese character":   {saying("我的猫很好"), "猫"},
		"Latin in Chinese":    {saying("生成PDF文件"), "pdf"},
		"Japanese":            {saying("ニュースを翻訳します"), "ニュース"},
		"Thai":                {saying("พยากรณ์อากาศวันนี้"), "อากาศ"},
		"sentence":            {saying("Audits expenses for policy compliance"), "Who can check this expense against policy?"},
		"operators":           {saying("ledger"), `+"ledger" AND NOT (title:*) -ledger`},
		"only stop words":     {described("The Who Fan Club", ""), "the who"},
		"symbols as the name": {described("???", ""), "???"},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustSearch(t, indexOf(described("Other", "Who does the dishes"), tc.agent), Query{Text: tc.query})
			if ids := idsOf(t, got.Hits); !slices.Equal(ids, []string{"2"}) || got.Total != 1 || got.Corrections != nil {
				t.Errorf("found %v of %d, with corrections %v", ids, got.Total, got.Corrections)
			}
		})
	}
}

func TestTextWithoutAMatchingWord(t *testing.T) {
	ix := indexOf(described("One", "Writes the C++ for you"), described("Two", "Writes C# in 2024"))
	for query, want := range map[string]int{"": 2, "  ": 2, "the": 0, "?!*": 0, "\x00\xff": 0, "c": 0, "c++": 1, "C#": 1, "2025": 0} {
		if got := mustSearch(t, ix, Query{Text: query}).Total; got != want {
			t.Errorf("%q matches %d agents, want %d", query, got, want)
		}
	}
}

func TestUnknownWordIsRetried(t *testing.T) {
	ix := indexOf(described("A", "translation"), described("B", "weather forecast"), described("C", "leather transport"), described("D", "weather"))
	for query, want := range map[string]struct {
		instead string
		ids     []string
	}{
		"translati":    {"translation", []string{"1"}},
		"trans":        {"translation, transport", []string{"1", "3"}},
		"forcast":      {"forecast", []string{"2"}},
		"forecats":     {"forecast", []string{"2"}},
		"porecast":     {"forecast", []string{"2"}},
		"tranzlaton":   {"translation", []string{"1"}},
		"xeather":      {"weather", []string{"2", "4"}},
		"leather":      {"", []string{"3"}},
		"forecastle":   {"forecast", []string{"2"}},
		"weatherproof": {"weather", []string{"2", "4"}},
		"weather2":     {},
		"furcast":      {},
		"tr":           {},
	} {
		got := mustSearch(t, ix, Query{Text: query, Sort: wire.SortName})
		if ids := idsOf(t, got.Hits); !slices.Equal(ids, want.ids) || got.Corrections[query] != want.instead {
			t.Errorf("%q found %v with corrections %v, want %v", query, ids, got.Corrections, want)
		}
	}
}

func TestMisspellingFindsAnInflectedWord(t *testing.T) {
	got := mustSearch(t, indexOf(described("Other", "Does the dishes"), described("Skies", "Forecasts for any city")), Query{Text: "forcast"})
	if ids := idsOf(t, got.Hits); !slices.Equal(ids, []string{"2"}) || got.Corrections["forcast"] != "forecasts" {
		t.Errorf("found %v with corrections %v", ids, got.Corrections)
	}
}

func TestBetterAgentComesFirst(t *testing.T) {
	const words = "expense policy"
	honest := described("Expense Auditor", "Checks an expense against the travel policy", "expense", "policy")
	repeated := strings.Repeat(words+" ", 40)
	pile := []string{"expense", "policy"}
	for i := range 200 {
		pile = append(pile, fmt.Sprint("tag", i))
	}
	onDomain := described("Helper", "")
	onDomain.Domain = "acme.test"
	for name, tc := range map[string]struct {
		query         string
		worse, better wire.Agent
	}{
		"name over description":   {"ledger", described("Book Keeper", "Ledger tool"), described("Ledger Tool", "Book keeper")},
		"more words":              {words, described("X", "expense report"), described("X", "expense policy")},
		"rarer word":              {"common rare", described("X", "common"), described("X", "rare")},
		"exact name":              {`"Éxpense  policy"`, described("Expense Policy Pro", words, "expense", "policy"), described("expense_policy", "")},
		"exact domain":            {"https://ACME.test/", described("Acme Test", "acme.test", "acme", "test"), onDomain},
		"domain over name":        {"acme.test", described("acme.test", "acme.test"), onDomain},
		"repeated words":          {words, described(repeated, repeated, repeated), honest},
		"repeated in more fields": {words, described("Expense Policy Pro", repeated, "expense", "policy"), described("Auditor", honest.Description, "expense", "policy")},
		"piled tags":              {words, described(honest.Name, honest.Description, pile...), honest},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustSearch(t, indexOf(tc.worse, tc.better, described("Y", "common")), Query{Text: tc.query})
			if ids := idsOf(t, got.Hits); len(ids) < 2 || ids[0] != "2" || got.Hits[0].Score <= got.Hits[1].Score || got.MaxScore != got.Hits[0].Score {
				t.Errorf("got %s", got.AppendJSON(nil))
			}
		})
	}
}

func TestTiesAreInOrderOfRegistration(t *testing.T) {
	ix := newIndex()
	for _, seq := range []int64{3, 1, 2} {
		put(ix, seq, described("Twin", "ledger"))
	}
	for _, q := range []Query{{}, {Text: "ledger"}, {Sort: wire.SortName}, {Sort: wire.SortUpdated}} {
		if ids := idsOf(t, mustSearch(t, ix, q).Hits); !slices.Equal(ids, []string{"1", "2", "3"}) {
			t.Errorf("%+v gives %v", q, ids)
		}
	}
}

func TestHitNamesItsBestSkills(t *testing.T) {
	a := described("Office", "")
	a.Skills = []card.Skill{
		{ID: "mentions", Name: "File", Description: strings.Repeat("expense expenses ", 9)},
		{ID: "unrelated", Name: "Print"},
		{ID: "named", Name: "Expenses"},
		{ID: "both", Name: "Expense", Tags: []string{"policy"}},
	}
	many := described("Many", "")
	for i := range card.MaxSkills {
		many.Skills = append(many.Skills, card.Skill{ID: fmt.Sprintf("s%03d", i), Name: "Ledger", Description: fmt.Sprint("word", i)})
	}
	ix := indexOf(a, many)
	for query, want := range map[string][]string{
		"expense policy": {"both", "named", "mentions"},
		"office":         nil,
		"ledger word999": {"s999", "s000", "s001", "s002", "s003"},
	} {
		if diff := cmp.Diff(want, mustSearch(t, ix, Query{Text: query}).Hits[0].MatchedSkills); diff != "" {
			t.Errorf("%q: %s", query, diff)
		}
	}
}
