package card

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

var (
	randomNames = slices.Concat(cardFields, skillFields, flowTypes, authURLFields, strings.Fields(
		`security_schemes Skills URL authentication schemes list type scheme flows scopes $case value oauth2SecurityScheme interfaces
		 extensions streaming protocolBinding transport required kty d a/b~ 潮`))
	randomTexts = []string{
		"", " ", "none", "oauth2", "apiKey", "bearer", "oauth2SecurityScheme", "GRPC", "rest", "0.3.0", "True", "text", "/a2a", "acme.com:443",
		"https://acme.com/a", "http://localhost", "javascript:x", "a\x00b", "潮汐 🌊", "\u202e", "a, b", githubToken,
	}
)

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func randomValue(random *rand.Rand, depth int) *jsontree.Value {
	switch kind := random.IntN(10); {
	case kind == 0:
		return pick(random, []*jsontree.Value{{Kind: jsontree.Null, Text: "null"}, {Kind: jsontree.Bool, Text: "true"}, {Kind: jsontree.Number, Text: "1.0"}})
	case kind < 4 || depth == 0:
		return &jsontree.Value{Kind: jsontree.String, Text: pick(random, randomTexts)}
	case kind < 6:
		array := &jsontree.Value{Kind: jsontree.Array}
		for range random.IntN(4) {
			array.Items = append(array.Items, randomValue(random, depth-1))
		}
		return array
	default:
		object := &jsontree.Value{Kind: jsontree.Object}
		for range random.IntN(4) {
			mutate(random, object, depth-1)
		}
		return object
	}
}

// mutate replaces or adds one value somewhere under v.
func mutate(random *rand.Rand, v *jsontree.Value, depth int) {
	if size(v) > 0 && random.IntN(4) > 0 {
		var slot **jsontree.Value
		if i := random.IntN(size(v)); v.Kind == jsontree.Array {
			slot = &v.Items[i]
		} else {
			slot = &v.Members[i].Value
		}
		if size(*slot) > 0 && random.IntN(4) > 0 {
			mutate(random, *slot, depth)
		} else {
			*slot = randomValue(random, depth)
		}
	} else if name := pick(random, randomNames); v.Kind == jsontree.Object && v.Get(name) == nil {
		v.Members = append(v.Members, jsontree.Member{Name: name, Value: randomValue(random, depth)})
	}
}

// respell writes v with its members shuffled, and with random white space and escapes.
func respell(random *rand.Rand, v *jsontree.Value) string {
	space := pick(random, []string{"", " ", "\r\n", "\n\t"})
	var parts []string
	switch v.Kind {
	case jsontree.String:
		for _, unit := range utf16.Encode([]rune(v.Text)) {
			parts = append(parts, fmt.Sprintf(`\u%04X`, unit))
		}
		return pick(random, []string{`"` + strings.Join(parts, "") + `"`, string(v.AppendJSON(nil))})
	case jsontree.Array:
		for _, item := range v.Items {
			parts = append(parts, respell(random, item))
		}
		return "[" + strings.Join(parts, ","+space) + "]"
	case jsontree.Object:
		for _, i := range random.Perm(len(v.Members)) {
			parts = append(parts, respell(random, &jsontree.Value{Kind: jsontree.String, Text: v.Members[i].Name})+space+":"+respell(random, v.Members[i].Value))
		}
		return "{" + space + strings.Join(parts, ",") + "}"
	default:
		return v.Text + space
	}
}

func TestMutatedCardsReadSoundlyInAnySpelling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	starts := []string{protected, requiring(wireOAuth), olderRequiring(caseOAuth), `"authentication": {"schemes": ["bearer"]}`}
	cards := 0
	for range 2000 {
		tree, _ := jsontree.Parse(edited(t, pick(random, starts)))
		for range 1 + random.IntN(8) {
			mutate(random, tree.Root, 3)
		}
		body := tree.Root.AppendJSON(nil)
		document, err := Parse(body)
		respelled, respelledErr := Parse([]byte("\ufeff" + respell(random, tree.Root)))
		wantEqual(t, fmt.Sprint(respelledErr), fmt.Sprint(err))
		if err != nil {
			continue
		}
		cards++
		signature := Signature{Status: pick(random, []Verdict{Unsigned, Verified}), UnsignedPaths: []string{"/" + pick(random, randomNames)}}
		reading := checkInvariants(t, document, signature)
		wantEqual(t, asJSON(t, respelled.Read(acme, signature)), asJSON(t, reading))
		wantEqual(t, respelled.ContentHash(), document.ContentHash())
		if strings.Contains(asJSON(t, reading), githubToken) {
			t.Error("a credential is repeated")
		}
		if t.Failed() {
			t.Fatalf("%s", body)
		}
	}
	if cards < 1000 {
		t.Errorf("only %d mutants were cards", cards)
	}
}

func checkInvariants(t *testing.T, document *Document, signature Signature) Reading {
	t.Helper()
	before := string(document.Root.AppendJSON(nil))
	reading := document.Read(acme, signature)
	wantEqual(t, string(document.Root.AppendJSON(nil)), before)

	c := reading.Card
	if served := document.Root.Get("skills"); served.Is(jsontree.Array) && len(served.Items) > 0 && !strings.Contains(asJSON(t, reading.Findings), codeCredential.name) {
		wantEqual(t, len(c.Skills), len(slices.DeleteFunc(slices.Clone(served.Items), func(v *jsontree.Value) bool { return v.Is(jsontree.Null) })))
	}
	encoded, _ := jsontree.Parse([]byte(asJSON(t, reading)))
	checkNoNULOrNull(t, encoded.Root)
	if _, refused := FirstError(reading.Findings); len(c.Auth.Types) == 0 || len(c.Interfaces) == 0 && !refused || len(c.Skills) > MaxSkills {
		t.Errorf("unsound card: %+v", c)
	}
	if diff, risks := Diff(reading, reading), Risks(reading, reading, "agent.acme.com"); len(diff)+len(risks) > 0 {
		t.Errorf("a card differs from itself: %v %v", diff, risks)
	}
	return reading
}

func checkNoNULOrNull(t *testing.T, v *jsontree.Value) {
	if v.Kind == jsontree.Null || strings.Contains(v.Text, "\x00") {
		t.Errorf("the reading holds %q", v.Text)
	}
	for child := range newRoot(v, nil).children() {
		checkNoNULOrNull(t, child.value)
	}
}

func FuzzRead(f *testing.F) {
	for _, members := range []string{"", protected, olderRequiring(caseOAuth), `"authentication": {"schemes": ["bearer"]}, "skills": ["a", null]`} {
		f.Add(edited(f, members), "/securitySchemes")
	}
	f.Fuzz(func(t *testing.T, body []byte, unsignedPath string) {
		if document, err := Parse(body); err == nil {
			checkInvariants(t, document, Signature{Status: Verified, UnsignedPaths: []string{unsignedPath}})
		}
	})
}

func FuzzTargets(f *testing.F) {
	f.Add("https://Bücher.de:443/a/../%7e/?q=1")
	f.Fuzz(func(t *testing.T, input string) {
		if target, err := ParseTarget(input); err == nil {
			wantEqual(t, mustTarget(t, target.URL.String()).Identity(), target.Identity())
		}
	})
}

func benchmarkRegistration(b *testing.B, parse func([]byte) (*Document, error), body []byte) {
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		document, err := parse(body)
		if err != nil {
			b.Fatal(err)
		}
		document.Read(acme, Signature{})
	}
}

func BenchmarkTypicalCard(b *testing.B) {
	var skills []string
	for i := range 5 {
		skills = append(skills, fmt.Sprintf(`{"id": "skill-%d", "name": "Berth booking", "tags": ["ports", "Berth Booking", "harbour-%[1]d"],
			"description": "Finds a free berth for a vessel of the given length and draught, and books it.",
			"examples": ["Book a berth in Brest for Friday", "Is there room for a 40 m yacht?"]}`, i))
	}
	benchmarkRegistration(b, Parse, edited(b, protected+`, "skills": [`+strings.Join(skills, ",")+`]`))
}

func BenchmarkHostileCards(b *testing.B) {
	cards := hostileCards()
	for _, name := range slices.Sorted(maps.Keys(cards)) {
		b.Run(name, func(b *testing.B) { benchmarkRegistration(b, ParseStored, edited(b, cards[name])) })
	}
}
