package verify

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

var plainCard = []byte(sampleCards["plain"])

func signedTree(s Signer, body []byte) jsontree.Tree { return treeOf(must(s.Sign(body))) }

func TestHavingSignaturesIsNotBeingSigned(t *testing.T) {
	signer := newSigner("k")
	withHeader := func(header string) string {
		return `[{"protected":"` + base64.RawURLEncoding.EncodeToString([]byte(header)) + `","signature":"AAAA"}]`
	}
	for _, c := range []struct {
		signatures string
		want       card.Verdict
		code       string
	}{
		{`[]`, card.Unsigned, ""},
		{`null`, card.Unsigned, ""},
		{`"yes"`, card.Unverifiable, "not-jws"},
		{`[{},null,7]`, card.Unverifiable, "not-jws"},
		{`[{"type":"Ed25519Signature2020","signature":"z3F"}]`, card.Unverifiable, "not-jws"},
		{`[{"header":{"alg":"ES256","kid":"k"},"signature":"AAAA"}]`, card.Invalid, "bad-header"},
		{`[],"signatures":[{}]`, card.Invalid, "ambiguous-json"},
		{"[" + strings.Repeat("{},", card.MaxSignatures) + "{}]", card.Invalid, "too-many"},
		{withHeader(`{"alg":"ES256","kid":"k"}`), card.Invalid, "mismatch"},
		{withHeader(`{"alg":"RS256","kid":"k"}`), card.Invalid, "alg-mismatch"},
		{withHeader(`{"alg":"NoNe","kid":"k"}`), card.Invalid, "bad-header"},
		{withHeader(`{"alg":"ES256","kid":"k","b64":false}`), card.Invalid, "bad-header"},
		{withHeader(`{"alg":"ES256","kid":"k","kid":"j"}`), card.Invalid, "bad-header"},
		{withHeader(`{"alg":"ES256K","kid":"k"}`), card.Unverifiable, "unsupported-alg"},
		{withHeader(`{"alg":"ES256","kid":"j"}`), card.Unverifiable, "unknown-key"},
		{withHeader(`{"alg":"ES256"}`), card.Invalid, "mismatch"},
		{withHeader(`{"alg":"RS256"}`), card.Unverifiable, "unknown-key"},
		{withHeader(`{"kid":"k"}`), card.Invalid, "bad-header"},
	} {
		got := hostWith(keysOf(signer)).Verify(t.Context(), treeOf([]byte(cardWith(`"signatures":`+c.signatures))))
		if got.Signature.Status != c.want || codesOf(got) != c.code || got.Signature.UnsignedPaths == nil {
			t.Errorf("%s: got %+v, want %s %s", c.signatures, got, c.want, c.code)
		}
	}
}

func TestKeysComeOnlyFromTheHostOrItsParents(t *testing.T) {
	signer := newSigner("k")
	for _, c := range []struct{ host, final, jku, fetched string }{
		{"a.acme.com", "", "", "https://a.acme.com/.well-known/jwks.json"},
		{"a.acme.com:8443", "", "", "https://a.acme.com:8443/.well-known/jwks.json"},
		{"[::1]:8443", "", "", "https://[::1]:8443/.well-known/jwks.json"},
		{"a.acme.com", "", "https://A.Acme.com.:443/k?v=1#x", "https://a.acme.com/k?v=1"},
		{"a.b.acme.com:8443", "", "https://acme.com/k", "https://acme.com/k"},
		{"bücher.de", "", "https://xn--bcher-kva.de/k", "https://xn--bcher-kva.de/k"},
		{"acme.com", "www.acme.com", "https://www.acme.com/k", "https://www.acme.com/k"},
		{"acme.com", "cdn.net", "https://cdn.net/k", ""},
		{"acme.com", "", "https://keys.acme.com/k", ""},
		{"a.acme.com", "", "https://b.acme.com/k", ""},
		{"notacme.com", "", "https://acme.com/k", ""},
		{"acme.com", "", "https://acme.com:8443/k", ""},
		{"acme.co.uk", "", "https://co.uk/k", ""},
		{"ann.github.io", "", "https://github.io/k", ""},
		{"", "", "https://acme.com/k", ""},
	} {
		signer.KeySetURL = c.jku
		fetched := ""
		got := Verifier{Host: c.host, FinalHost: c.final, Keys: keyFunc(func(_ context.Context, url string, _ bool) (KeySet, error) {
			fetched += url
			return keysOf(signer), nil
		})}.Verify(t.Context(), signedTree(signer, plainCard))
		if fetched != c.fetched || got.Signature.KeyURL != c.fetched || got.Signature.Status.Holds() != (c.fetched != "") {
			t.Errorf("%+v: fetched %q, got %+v", c, fetched, got.Signature)
		}
	}
}

func TestFinalHostsKeySetIsTriedWithoutJKU(t *testing.T) {
	signer := newSigner("k")
	v := hostWith(keysOf(signer))
	v.Host, v.FinalHost = "example.com", testHost
	if got := v.Verify(t.Context(), signedTree(signer, plainCard)); got.Signature.Status != card.Verified || got.Unreachable {
		t.Errorf("got %+v", got)
	}
}

func TestTrustedKeysComeFirst(t *testing.T) {
	host, trusted, impostor := newSigner("host"), newSigner("trusted"), newSigner("trusted")
	elsewhere := Signer{Key: trusted.Key, KeySetURL: "https://other.example.net/keys"}
	under := func(s Signer, kid string) KeySet {
		set := keysOf(s)
		set.keys[0].jwk.KeyID = kid
		return set
	}
	for name, c := range map[string]struct {
		body    []byte
		trusted KeySet
		want    string
	}{
		"both hold":             {must(host.Sign(must(trusted.Sign(plainCard)))), keysOf(trusted), "verified trusted 0"},
		"whatever the jku":      {must(elsewhere.Sign(plainCard)), keysOf(trusted), "verified trusted 0"},
		"trusted without a kid": {must(trusted.Sign(plainCard)), under(trusted, ""), "verified trusted 0"},
		"under another kid":     {must(host.Sign(plainCard)), under(host, "renamed"), "verified trusted 1"},
		"only the host's holds": {must(host.Sign(plainCard)), keysOf(trusted), "verified host 1"},
		"a borrowed kid":        {must(impostor.Sign(plainCard)), keysOf(trusted), "invalid  1"},
		"nobody's key":          {must(impostor.Sign(plainCard)), under(trusted, ""), "unverifiable  1"},
	} {
		v := hostWith(keysOf(host))
		v.Trusted = c.trusted
		r := v.Verify(t.Context(), treeOf(c.body))
		if got := fmt.Sprint(r.Signature.Status, " ", r.Signature.KeySource, " ", len(r.KeySets)); got != c.want {
			t.Errorf("%s: status, source and key sets consulted are %q, want %q", name, got, c.want)
		}
	}
}

// These cards are signed as CrewAI signs. The interop tests have CrewAI itself sign others.
func TestSortedASCIIPayloadsVerifyWithOrWithoutAKid(t *testing.T) {
	read := func(name string) []byte { return must(os.ReadFile("testdata/sorted/sorted-ascii-" + name + ".json")) }
	own := must(ParseKeySet(read("jwks")))
	crowded := KeySet{keys: slices.Concat(keysOf(newSigner("ec"), Signer{Key: must(GenerateKey("RS256"))}).keys, own.keys)}
	for _, name := range []string{"ascii", "accent", "no-kid"} {
		for source, v := range map[card.KeySource]Verifier{card.KeyFromHost: hostWith(crowded), card.KeyTrusted: {Trusted: crowded}} {
			if got := v.Verify(t.Context(), treeOf(read(name))); got.Signature.Status != card.Verified || got.Signature.KeySource != source || len(got.Findings) > 0 {
				t.Errorf("%s: got %+v, want it verified by a %s key", name, got, source)
			}
			edited := bytes.Replace(read(name), []byte("trip"), []byte("trap"), 1)
			if got := v.Verify(t.Context(), treeOf(edited)).Signature; got.Status.Holds() {
				t.Errorf("%s, edited: got %+v", name, got)
			}
		}
	}
}

func TestSignatureThatCoversTheWholeCardCountsFirst(t *testing.T) {
	whole, part := newSigner("whole"), newSigner("part")
	body := must(part.SignForm(must(whole.SignForm([]byte(cardWith(`"x-café":1`)), "raw-py")), "v1-jcs"))
	if got := hostWith(keysOf(whole, part)).Verify(t.Context(), treeOf(body)).Signature; got.KeyID != "whole" {
		t.Errorf("got %+v", got)
	}
}

func TestWithoutAKeySourceTheKeySetIsAskedFor(t *testing.T) {
	got := Verifier{Host: testHost}.Verify(t.Context(), signedTree(newSigner("k"), plainCard))
	if codesOf(got) != "no-key-set" || got.Unreachable {
		t.Errorf("got %+v", got)
	}
}

func TestServedKeySetThatCannotBeReadIsExplained(t *testing.T) {
	_, cause := ParseKeySet([]byte("\xff\xfe{\x00}\x00"))
	got := hostWith(UnreadableKeys(cause)).Verify(t.Context(), signedTree(newSigner("k"), plainCard))
	if codesOf(got) != "unknown-key" || !strings.Contains(got.Signature.Reason, "UTF-16") || got.KeySets[testKeyURL] != NoKeys().Fingerprint {
		t.Errorf("got %+v", got)
	}
}

func TestKeySetIsRefreshedOnceBeforeJudging(t *testing.T) {
	signer := newSigner("k")
	current, sameKID, otherKID := keysOf(signer), keysOf(newSigner("k")), keysOf(newSigner("old"))
	body := must(signer.Sign([]byte(sampleCards["security"])))
	withRetired := must(newSigner("retired").Sign(body))
	for name, c := range map[string]struct {
		body        []byte
		answers     []*KeySet // nil is unreachable
		want        card.Verdict
		fingerprint string
		unreachable bool
	}{
		"cached key holds":       {body, []*KeySet{&current}, card.Verified, current.Fingerprint, false},
		"another signature does": {withRetired, []*KeySet{&current}, card.Verified, current.Fingerprint, false},
		"new kid":                {body, []*KeySet{&otherKID, &current}, card.Verified, current.Fingerprint, false},
		"new key, same kid":      {body, []*KeySet{&sameKID, &current}, card.Verified, current.Fingerprint, false},
		"still wrong":            {body, []*KeySet{&sameKID, &sameKID}, card.Invalid, sameKID.Fingerprint, false},
		"wrong, then withdrawn":  {body, []*KeySet{&sameKID, {}}, card.Unverifiable, NoKeys().Fingerprint, false},
		"refresh fails":          {body, []*KeySet{&sameKID, nil}, card.Invalid, sameKID.Fingerprint, true},
		"never reached":          {body, []*KeySet{nil}, card.Unverifiable, "", true},
	} {
		var calls []bool
		got := Verifier{Host: testHost, Keys: keyFunc(func(_ context.Context, _ string, refresh bool) (KeySet, error) {
			calls = append(calls, refresh)
			if answer := c.answers[min(len(calls), len(c.answers))-1]; answer != nil {
				return *answer, nil
			}
			return KeySet{}, errOffline
		})}.Verify(t.Context(), treeOf(c.body))
		if !slices.Equal(calls, []bool{false, true}[:len(c.answers)]) || got.Signature.Status != c.want ||
			got.Unreachable != c.unreachable || !cmp.Equal(got.KeySets, map[string]string{testKeyURL: c.fingerprint}) {
			t.Errorf("%s: calls %v, got %+v", name, calls, got)
		}
	}
}

func TestUnsignedPartsAreJudgedByWhatTheyCouldDo(t *testing.T) {
	signer := newSigner("k")
	for _, c := range []struct{ members, want, pointer string }{
		{`"x-price":1`, "unsigned-member", "/x-price"},
		{`"a/b~":1`, "unsigned-member", "/a~1b~0"},
		{`"securityRequirements":[{}]`, "unsigned-requirement", "/securityRequirements/0"},
		{`"url":"https://agent.example.com/a2a"`, "", ""},
		{`"additionalInterfaces":[{"url":"other.example.net:443"}]`, "unsigned-endpoint", "/additionalInterfaces/0/url"},
		{`"additionalInterfaces":[{"URL":"https://other.example.net"}]`, "respelled-field", "/additionalInterfaces/0/URL"},
		{`"ſKills":[]`, "respelled-field", "/ſKills"},
		{`"securitySchemes":{"o":{"openIdConnectUrl":"//other.example.net"}}`, "unsigned-auth-url", "/securitySchemes/o/openIdConnectUrl"},
	} {
		got := hostWith(keysOf(signer)).Verify(t.Context(), treeOf(must(signer.SignForm([]byte(cardWith(c.members)), "v1-jcs"))))
		if codesOf(got) != c.want || c.want != "" && got.Findings[0].Pointer != c.pointer {
			t.Errorf("%s: got %+v, want %s at %s", c.members, got.Findings, c.want, c.pointer)
		}
	}
}

func TestStalledKeyHostsShareOneDeadline(t *testing.T) {
	body := plainCard
	for i := range card.MaxSignatures {
		signer := newSigner(fmt.Sprint(i))
		signer.KeySetURL = fmt.Sprint("https://agent.example.com/keys/", i)
		body = must(signer.SignForm(body, "raw"))
	}
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got := Verifier{Host: testHost, Keys: keyFunc(func(ctx context.Context, _ string, _ bool) (KeySet, error) {
			<-ctx.Done()
			return KeySet{}, ctx.Err()
		})}.Verify(t.Context(), treeOf(body))
		if waited := time.Since(start); waited != keyFetchTimeout || !got.Unreachable || codesOf(got) != "keys-unreachable" {
			t.Errorf("after %v of simulated time got %+v", waited, got)
		}
	})
}

func TestWorkIsBounded(t *testing.T) {
	signer := newSigner("k")
	var rivals []Signer
	for range maxKeysPerSignature {
		rivals = append(rivals, newSigner("k"))
	}
	longName := cardWith(`"x":{"kept":1,"` + strings.Repeat("n", 100_000) + `":[1` + strings.Repeat(",[]", 100_000) + `]}`)
	for name, c := range map[string]struct {
		body []byte
		keys KeySet
		want string
	}{
		"the last key allowed":     {must(signer.Sign(plainCard)), keysOf(append(slices.Clone(rivals[1:]), signer)...), ""},
		"one key too many":         {must(signer.Sign(plainCard)), keysOf(append(rivals, signer)...), "too-costly"},
		"paths larger than a card": {must(signer.SignForm([]byte(longName), "pruned")), keysOf(signer), "too-costly"},
	} {
		if got := hostWith(c.keys).Verify(t.Context(), treeOf(c.body)); codesOf(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, codesOf(got), c.want)
		}
	}

	tree := signedTree(signer, plainCard)
	e, _ := readEntry(tree.Root.Get("signatures").Items[0], "")
	spent := checker{content: withoutSignatures(tree.Root), work: maxWork}
	if got := spent.check(e, keysOf(signer).keys, card.KeyFromHost); got.problem.cause != tooCostly {
		t.Errorf("with the work spent got %+v", got.problem)
	}
}

func TestLastOfSixteenSignaturesOnALargeCardIsFound(t *testing.T) {
	signer := newSigner("k")
	tree := treeOf(must(signer.SignForm(largeCard("é"), "v03-py")))
	list := tree.Root.Get("signatures")
	stale := signedTree(signer, plainCard).Root.Get("signatures").Items[:1]
	list.Items = append(slices.Repeat(stale, card.MaxSignatures-1), list.Items...)
	if got := hostWith(keysOf(signer)).Verify(t.Context(), tree).Signature; got.Form != "v03-py" {
		t.Errorf("got %s: %s", got.Status, got.Reason)
	}
}

// largeCard is just under 1 MiB, and has six different payloads.
func largeCard(filler string) []byte {
	return []byte(cardWith(`"x":1,"iconUrl":"","securitySchemes":{},"description":"` + strings.Repeat(filler, (card.MaxBytes-8192)/len(filler)) + `"`))
}
