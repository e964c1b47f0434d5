package card

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

func TestOnlyWhatIsPlainlyTransientLeavesTheDigest(t *testing.T) {
	const day, nextDay = `"2026-03-01T10:00:00Z"`, `"2026-03-02T10:00:00.5+01:00"`
	tests := []struct {
		member, before, after string
		isTransient           bool
	}{
		{`"lastUpdated": %s`, day, nextDay, true},
		{`"x-generated_at": %s`, "1772359200", "1772359201.25", true},
		{`"pricing": {"amount": 5, "updatedAt": %s}`, day, nextDay, true},
		{`"skills": [{"id": "max-depth", "meta": {"timestamp": %s}}]`, day, nextDay, true},
		{`"served": %s`, `"Sun, 01 Mar 2026 10:00:00 GMT"`, `"Sun, 01 Mar 2026 10:00:01 GMT"`, true},
		{`"_meta": {"requestId": %s}`, `"a1"`, `"b2"`, true},
		{`"nonce": %s`, "17", "18", true},
		{`"uptime_seconds": %s`, "17.5", `"3h 2m"`, true},
		{`"lastUpdated": %s`, `"by Ann"`, `"by Bob"`, false},
		{`"expiresAt": %s`, day, nextDay, false},
		{`"validUntil": {"timestamp": %s}`, day, nextDay, false},
		{`"apiVersion": {"date": %s}`, day, nextDay, false},
		{`"price": %s`, "1772359200", "1772359201", false},
		{`"sla": {"uptime": %s}`, "99.9", "90", false},
		{`"uptime": %s`, `"99.9%"`, `"90%"`, false},
		{paying(`{"timestamp": %s}`), day, nextDay, false},
	}
	for _, test := range tests {
		before, after := readEdited(t, fmt.Sprintf(test.member, test.before)), readEdited(t, fmt.Sprintf(test.member, test.after))
		if same := before.Digest() == after.Digest(); same != test.isTransient {
			t.Errorf("%s with %s: same digest is %t", test.member, test.before, same)
		}
	}
}

func TestExtrasAreBoundedAndAChangePastTheBoundShows(t *testing.T) {
	members := func(last string) string {
		var all []string
		for i := range 2000 {
			all = append(all, fmt.Sprintf(`"m%d%s": "%s"`, i, strings.Repeat("n", 200), strings.Repeat("v", 250)))
		}
		return strings.Join(all, ",") + `, "z": ` + last
	}
	before, after := readEdited(t, members("1")), readEdited(t, members("2"))
	if size := len(asJSON(t, before.Extras)); size > 2*maxExtrasBytes {
		t.Errorf("the extras take %d bytes", size)
	}
	if rows := Diff(before, after); len(rows) != 1 || rows[0].Path != foldedExtraPath || before.Digest() == after.Digest() {
		t.Errorf("got %v", rows)
	}
}

func TestValuesPushedPastABoundAreNotShownAsChanged(t *testing.T) {
	skills := func(first string) string {
		all := []string{first}
		for i := range maxExtras + 10 {
			all = append(all, fmt.Sprintf(`{"id": "s%03d", "inputModes": ["text"], "cost": 1}`, i))
		}
		return `"skills": [` + strings.Join(all, ",") + `]`
	}
	before, after := readEdited(t, skills(`"a"`)), readEdited(t, skills(`{"id": "a", "inputModes": ["json"], "cost": 2}`))
	for _, rows := range [][]Difference{Diff(before, after), Diff(after, before)} {
		var paths []string
		for _, row := range rows {
			paths = append(paths, row.Path)
		}
		wantEqual(t, sortedSet(paths), []string{foldedExtraPath, "skills[a].cost", "skills[a].inputModes"})
	}
}

func shuffleSkillsAndTags(random *rand.Rand, root *jsontree.Value) {
	shuffle := func(list *jsontree.Value) {
		if list != nil {
			random.Shuffle(len(list.Items), func(i, j int) { list.Items[i], list.Items[j] = list.Items[j], list.Items[i] })
		}
	}
	if skills := root.Get("skills"); skills.Is(jsontree.Array) {
		shuffle(skills)
		for _, skill := range skills.Items {
			shuffle(skill.Get("tags"))
		}
	}
}

// meaning is the card as JSON, with every list sorted: two cards that differ in it differ in more than an order.
func meaning(v *jsontree.Value) string {
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, meaning(item))
	}
	for _, member := range v.Members {
		parts = append(parts, member.Name+":"+meaning(member.Value))
	}
	slices.Sort(parts)
	return fmt.Sprint(v.Kind, v.Text, parts)
}

func TestDiffIsEmptyExactlyWhenSubstanceAndExtrasAreTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const skills = `, "skills": [{"id": "a", "tags": ["x", "y"], "cost": 1}, {"id": "a", "tags": ["z", "Z"]}, {"name": "B", "inputModes": ["text"]}]`
	starts := []string{protected, requiring(wireOAuth), olderRequiring(caseOAuth), paying(`{"price": 1}`), servedAt("a", "b")}
	read := func(root *jsontree.Value) (Reading, bool) {
		body := root.AppendJSON(nil)
		document, err := Parse(body)
		// A credential is replaced, and a NUL dropped, before anything is read.
		if err != nil || strings.Contains(string(body), githubToken) || strings.Contains(string(body), `\u0000`) {
			return Reading{}, false
		}
		return document.Read(acme, Signature{}), true
	}
	said := func(root *jsontree.Value) string {
		return meaning(&jsontree.Value{Members: slices.DeleteFunc(slices.Clone(root.Members), isSignatures)})
	}
	counts := map[bool]int{}
	for range 4000 {
		tree, _ := jsontree.Parse(edited(t, pick(random, starts)+skills))
		for range random.IntN(6) {
			mutate(random, tree.Root, 3)
		}
		before, wasCard := read(tree.Root)
		bodyBefore, saidBefore := encode(tree.Root), said(tree.Root)
		for range random.IntN(3) {
			mutate(random, tree.Root, 2)
		}
		shuffleSkillsAndTags(random, tree.Root)
		after, isCard := read(tree.Root)
		if !wasCard || !isCard {
			continue
		}
		same := before.Substance == after.Substance && slices.Equal(before.Extras, after.Extras)
		rows := Diff(before, after)
		if same != (len(rows) == 0) || same != (saidBefore == said(tree.Root)) {
			t.Fatalf("same is %t, with rows %v, for\n%s\n%s", same, rows, bodyBefore, encode(tree.Root))
		}
		if before.Substance == after.Substance && before.Card.Description+asJSON(t, before.Card.Interfaces)+asJSON(t, before.Card.Auth) !=
			after.Card.Description+asJSON(t, after.Card.Interfaces)+asJSON(t, after.Card.Auth) {
			t.Fatalf("one substance reads in two ways:\n%s\n%s", bodyBefore, encode(tree.Root))
		}
		var stored Reading
		if err := json.Unmarshal([]byte(asJSON(t, after)), &stored); err != nil || !slices.Equal(stored.Extras, after.Extras) || !slices.Equal(Diff(before, stored), rows) {
			t.Fatalf("storing changes the reading of %s: %v", encode(tree.Root), err)
		}
		counts[same]++
	}
	if counts[true] < 500 || counts[false] < 500 {
		t.Errorf("too few cases: %v", counts)
	}
}
