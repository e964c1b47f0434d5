package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/gowebpki/jcs"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

var (
	oddNames  = []string{"x", "", "a/b", "~", "é", "😀", "\ufb33", "\ue000", "\ud7ff", "URL", "url", "tenant", "required", "type", "icon_url"}
	oddValues = []string{`null`, `""`, `[]`, `{}`, `false`, `true`, `0`, `1.50`, `1e21`, `"é\u007f\n😀"`, `"JSONRPC"`, `[[],"a"]`, `{"a":{"b":null}}`, `{"a":1}`}
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

type node struct {
	pointer string
	value   *jsontree.Value
}

// nodesOf lists v and everything below it, apart from a card's signatures.
func nodesOf(v *jsontree.Value, pointer string) []node {
	nodes := []node{{pointer, v}}
	for i, item := range v.Items {
		nodes = append(nodes, nodesOf(item, jsontree.Item(pointer, i))...)
	}
	for _, m := range v.Members {
		if at := jsontree.Child(pointer, m.Name); at != "/signatures" {
			nodes = append(nodes, nodesOf(m.Value, at)...)
		}
	}
	return nodes
}

// grow adds a member or an item somewhere, and returns where.
func grow(r *rand.Rand, root *jsontree.Value, value *jsontree.Value) string {
	for {
		n, name := pick(r, nodesOf(root, "")), pick(r, oddNames)
		switch {
		case n.value.Kind == jsontree.Array:
			n.value.Items = append(n.value.Items, value)
			return jsontree.Item(n.pointer, len(n.value.Items)-1)
		case n.value.Kind == jsontree.Object && n.value.Get(name) == nil:
			n.value.Members = append(n.value.Members, jsontree.Member{Name: name, Value: value})
			return jsontree.Child(n.pointer, name)
		}
	}
}

func literal(text string) *jsontree.Value { return treeOf([]byte(text)).Root }

// eachRandomCard signs varied cards in every form.
func eachRandomCard(t *testing.T, test func(r *rand.Rand, v Verifier, signed []byte)) {
	t.Helper()
	r, signer := rand.New(rand.NewPCG(1, 2)), newSigner("k")
	v := hostWith(keysOf(signer))
	for range 120 {
		root := literal(sampleCards[pick(r, []string{"plain", "unicode", "empty", "security", "params", "legacy"})])
		for range r.IntN(5) {
			grow(r, root, literal(pick(r, oddValues)))
		}
		for _, f := range forms {
			signed := must(signer.SignForm(root.AppendJSON(nil), f.name))
			if got := v.Verify(t.Context(), treeOf(signed)).Signature; got.Form == "" {
				t.Fatalf("%s does not verify: %+v\n%s", f.name, got, signed)
			}
			test(r, v, signed)
		}
	}
}

func isUnder(pointer string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(pointer+"/", path+"/") })
}

func TestAChangeIsNeverVerifiedUnseen(t *testing.T) {
	eachRandomCard(t, func(r *rand.Rand, v Verifier, signed []byte) {
		tree := treeOf(signed)
		changed, value := "", literal(pick(r, []string{`"changed"`, `42`, `["changed"]`}))
		if r.IntN(2) == 0 {
			changed = grow(r, tree.Root, value)
		} else {
			n := pick(r, nodesOf(tree.Root, "")[1:])
			changed, *n.value = n.pointer, *value
		}
		if got := v.Verify(t.Context(), tree).Signature; got.Status.Holds() && !isUnder(changed, got.UnsignedPaths) {
			t.Fatalf("%s changed unseen: %+v\n%s", changed, got, tree.Root.AppendJSON(nil))
		}
	})
}

func TestRemovingSignedContentBreaksTheSignature(t *testing.T) {
	eachRandomCard(t, func(r *rand.Rand, v Verifier, signed []byte) {
		tree := treeOf(signed)
		unsigned := v.Verify(t.Context(), tree).Signature.UnsignedPaths
		n := pick(r, nodesOf(tree.Root, "")[1:])
		if isUnder(n.pointer, unsigned) || isZero(n.value) || n.value.Kind == jsontree.Null {
			return
		}
		*n.value = *literal("null")
		if got := v.Verify(t.Context(), tree).Signature; got.Status != card.Invalid {
			t.Fatalf("%s was removed unseen: %+v\n%s", n.pointer, got, signed)
		}
	})
}

// respell writes the same JSON with other member order, white space and escapes.
func respell(r *rand.Rand, v *jsontree.Value) string {
	space := func() string { return pick(r, []string{"", " ", "\t", "\r\n", "\n"}) }
	var parts []string
	switch v.Kind {
	case jsontree.String:
		if r.IntN(2) == 0 {
			return string(v.AppendJSON(nil))
		}
		for _, unit := range utf16.Encode([]rune(v.Text)) {
			parts = append(parts, fmt.Sprintf(`\u%04X`, unit))
		}
		return `"` + strings.Join(parts, "") + `"`
	case jsontree.Array:
		for _, item := range v.Items {
			parts = append(parts, respell(r, item)+space())
		}
		return "[" + space() + strings.Join(parts, ",") + "]"
	case jsontree.Object:
		for _, i := range r.Perm(len(v.Members)) {
			name := &jsontree.Value{Kind: jsontree.String, Text: v.Members[i].Name}
			parts = append(parts, space()+respell(r, name)+":"+space()+respell(r, v.Members[i].Value))
		}
		return "{" + strings.Join(parts, ",") + space() + "}"
	default:
		return v.Text
	}
}

func TestSpellingChangesNoResult(t *testing.T) {
	test := func(r *rand.Rand, v Verifier, signed []byte) {
		tree := treeOf(signed)
		respelled := pick(r, []string{"", "\ufeff"}) + respell(r, tree.Root)
		if diff := cmp.Diff(v.Verify(t.Context(), tree), v.Verify(t.Context(), treeOf([]byte(respelled)))); diff != "" {
			t.Fatalf("(-as signed +respelled):\n%s\n%s", diff, respelled)
		}
	}
	eachRandomCard(t, test)
	r := rand.New(rand.NewPCG(3, 4))
	for _, v := range loadVectors(t) {
		if !treeOf(v.body).BadUnicode {
			test(r, v.verifier(), v.body)
		}
	}
}

// checkForms holds each payload to a second implementation: the card less its unsigned paths, through the jcs library.
func checkForms(t *testing.T, root *jsontree.Value) {
	t.Helper()
	content := withoutSignatures(root)
	for _, f := range forms {
		p, err := f.build(content)
		if err != nil {
			continue
		}
		want, err := jcs.Transform(without(content, "", cover(content, p).paths).AppendJSON(nil))
		if err != nil {
			continue // a number that only Python can write
		}
		got := p.bytes
		if strings.HasSuffix(f.name, "-py") {
			if slices.ContainsFunc(got, func(c byte) bool { return c < ' ' || c > '~' }) {
				t.Fatalf("%s is not printable ASCII: %q", f.name, got)
			}
			got = must(jcs.Transform(got))
		}
		if string(got) != string(want) {
			t.Fatalf("%s:\n got %s\nwant %s", f.name, got, want)
		}
	}
}

func without(v *jsontree.Value, pointer string, paths []string) *jsontree.Value {
	rest := &jsontree.Value{Kind: v.Kind, Text: v.Text}
	for i, item := range v.Items {
		if at := jsontree.Item(pointer, i); !slices.Contains(paths, at) {
			rest.Items = append(rest.Items, without(item, at, paths))
		}
	}
	for _, m := range v.Members {
		if at := jsontree.Child(pointer, m.Name); !slices.Contains(paths, at) {
			rest.Members = append(rest.Members, jsontree.Member{Name: m.Name, Value: without(m.Value, at, paths)})
		}
	}
	return rest
}

func TestPayloadIsTheCardLessItsUnsignedPaths(t *testing.T) {
	eachRandomCard(t, func(_ *rand.Rand, _ Verifier, signed []byte) { checkForms(t, treeOf(signed).Root) })
}

func FuzzForms(f *testing.F) {
	signer := newSigner("k")
	for _, body := range sampleCards {
		f.Add(must(signer.Sign([]byte(body))))
	}
	v := hostWith(keysOf(signer))
	f.Fuzz(func(t *testing.T, body []byte) {
		tree, err := jsontree.Parse(body)
		if err != nil {
			return
		}
		if got := v.Verify(t.Context(), tree).Signature; got.UnsignedPaths == nil {
			t.Fatalf("got %+v", got)
		}
		if signed, err := signer.Sign(body); err == nil {
			checkForms(t, tree.Root)
			if got := v.Verify(t.Context(), treeOf(signed)).Signature; got.Status != card.Verified || len(got.UnsignedPaths) > 0 {
				t.Fatalf("after signing got %+v", got)
			}
		}
	})
}
