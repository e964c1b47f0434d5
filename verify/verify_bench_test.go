package verify

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-jose/go-jose/v4"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

func benchmarkVerify(b *testing.B, v Verifier, tree jsontree.Tree, want card.Verdict, form string) {
	b.Helper()
	b.ReportAllocs()
	for b.Loop() {
		if got := v.Verify(b.Context(), tree).Signature; got.Status != want || got.Form != form {
			b.Fatalf("got %s in form %q: %s", got.Status, got.Form, got.Reason)
		}
	}
}

// BenchmarkForms verifies a 2 KB ES256 card that has a different payload in each form, so each form is reached the slowest way.
func BenchmarkForms(b *testing.B) {
	skill := `{"id":"tides","name":"Marées","description":"Gives high and low water for a harbour.","tags":["tides","marine"],"examples":["High tide at Brest?"],"inputModes":[]}`
	body := []byte(`{"name":"Tides","x":1,"iconUrl":"","provider":null,"securityRequirements":[{"schemes":{"o":{"list":["read"]}}}],"skills":[` + strings.Repeat(skill+",", 11) + skill + `]}`)
	signer := newSigner("k")
	for _, f := range forms {
		b.Run(f.name, func(b *testing.B) {
			benchmarkVerify(b, hostWith(keysOf(signer)), treeOf(must(signer.SignForm(body, f.name))), card.Verified, f.name)
		})
	}
}

// BenchmarkWorstCase has 16 signatures that all fail, against one key or 1,000 that share their kid.
func BenchmarkWorstCase(b *testing.B) {
	signers := make([]Signer, 1000)
	for i := range signers {
		signers[i] = Signer{Key: &jose.JSONWebKey{KeyID: "k", Key: must(ecdsa.GenerateKey(elliptic.P521(), rand.Reader))}}
	}
	stale := signedTree(signers[0], []byte(`{}`)).Root.Get("signatures").Items[:1]
	small := `{"b":1e20,"a":[]},`
	for _, c := range []struct {
		name string
		body []byte
	}{
		{"small", plainCard},
		{"1MiB-text", largeCard("é")},
		{"1MiB-objects", []byte(`{"x":1,"name":"é","skills":[],"capabilities":{"extensions":[{"required":false,"params":{"p":[` + strings.Repeat(small, (card.MaxBytes-8192)/len(small)) + `1]}}]}}`)},
	} {
		tree := treeOf(c.body)
		tree.Root.Members = append(tree.Root.Members, jsontree.Member{
			Name: "signatures", Value: &jsontree.Value{Kind: jsontree.Array, Items: slices.Repeat(stale, card.MaxSignatures)},
		})
		for keys, want := range map[int]card.Verdict{1: card.Invalid, len(signers): card.Unverifiable} {
			b.Run(fmt.Sprintf("%s/keys=%d", c.name, keys), func(b *testing.B) {
				benchmarkVerify(b, hostWith(keysOf(signers[:keys]...)), tree, want, "")
			})
		}
	}
}
