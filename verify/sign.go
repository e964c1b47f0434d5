package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

// Signer signs cards with one private key.
type Signer struct {
	// Key is the private key. Without a kid it goes by its thumbprint, and without an alg by the usual one for its type.
	Key *jose.JSONWebKey
	// KeySetURL becomes the jku. Without it, verifiers look at the host's /.well-known/jwks.json.
	KeySetURL string
}

// Sign returns the card with one signature for each distinct payload that the Go, JS and Python SDKs
// compute, unless that payload leaves out the card's endpoint or authentication: see Caveats.
// They replace earlier signatures by the same kid. Those of other keys stay, since without those
// keys there is no telling whether they still hold.
func (s Signer) Sign(body []byte) ([]byte, error) { return s.sign(body, safePayloads) }

// Caveats says which clients will not verify a card that Sign has signed, and why.
func (s Signer) Caveats(body []byte) ([]Caveat, error) {
	public, err := s.publicKey()
	if err != nil {
		return nil, err
	}
	root, _, err := parseForSigning(body)
	if err != nil {
		return nil, err
	}
	return caveats(withoutSignatures(root), public.Algorithm)
}

// SignForm is like Sign, but makes one signature, in the named form.
func (s Signer) SignForm(body []byte, form string) ([]byte, error) {
	i := formIndex(form)
	if i < 0 {
		var names []string
		for _, f := range forms {
			names = append(names, f.name)
		}
		return nil, fmt.Errorf("unknown form %q; choose one of %s", form, strings.Join(names, ", "))
	}
	return s.sign(body, func(content *jsontree.Value) ([]*payload, error) {
		p, err := forms[i].build(content)
		return []*payload{p}, err
	})
}

// KeySet returns the public JWKS to publish. It has no keys when Sign would refuse the key.
func (s Signer) KeySet() []byte {
	if public, err := s.publicKey(); err == nil {
		if data, err := marshalKeySet(public); err == nil {
			return data
		}
	}
	return []byte("{\"keys\": []}\n")
}

// publicKey returns the public part of the key, with its kid and alg filled in.
func (s Signer) publicKey() (jose.JSONWebKey, error) {
	unsupported := errors.New("the signing key must be an EC, RSA or Ed25519 key; make one with `agentdex keygen`")
	if s.Key == nil {
		return jose.JSONWebKey{}, unsupported
	}
	data, err := s.Key.Public().MarshalJSON()
	if err != nil {
		return jose.JSONWebKey{}, unsupported
	}
	root, err := parseKeyJSON(data)
	k, ok := parseKey(root)
	if err != nil || !ok {
		return jose.JSONWebKey{}, unsupported
	}
	if k.flaw != "" {
		return jose.JSONWebKey{}, fmt.Errorf("the key %s; make another with `agentdex keygen`", k.flaw)
	}
	// RS256 goes first, because the Go SDK has no PS256.
	candidates := append([]jose.SignatureAlgorithm{jose.RS256}, algorithms...)
	i := slices.IndexFunc(candidates, k.fits)
	if i < 0 {
		return jose.JSONWebKey{}, fmt.Errorf("the key's alg, %s, does not fit its type, %s; correct or remove alg", k.jwk.Algorithm, k.keyType)
	}
	k.jwk.Algorithm = string(candidates[i])
	k.jwk.KeyID = cmp.Or(k.jwk.KeyID, k.thumbprint)
	return k.jwk, nil
}

func (s Signer) joseSigner(public jose.JSONWebKey) (jose.Signer, error) {
	if s.Key.IsPublic() {
		return nil, errors.New("this is a public key; sign with the private key")
	}
	options := (&jose.SignerOptions{}).WithType("JOSE").WithHeader("kid", public.KeyID) // the JS SDK demands typ
	if s.KeySetURL != "" {
		if _, ok := parseKeyURL(s.KeySetURL); !ok {
			return nil, errors.New("the key set's URL must be an HTTPS URL without a user name, such as https://acme.com" + defaultKeySetPath)
		}
		options.WithHeader("jku", s.KeySetURL)
	}
	return jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(public.Algorithm), Key: s.Key.Key}, options)
}

func (s Signer) sign(body []byte, payloadsOf func(content *jsontree.Value) ([]*payload, error)) ([]byte, error) {
	public, err := s.publicKey()
	if err != nil {
		return nil, err
	}
	signer, err := s.joseSigner(public)
	if err != nil {
		return nil, err
	}
	root, list, err := parseForSigning(body)
	if err != nil {
		return nil, err
	}
	toSign, err := payloadsOf(withoutSignatures(root))
	if err != nil {
		return nil, err
	}
	var fresh []*jsontree.Value
	for _, p := range toSign {
		signature, err := signPayload(signer, p.bytes)
		if err != nil {
			return nil, fmt.Errorf("sign the %s form: %w", p.form, err)
		}
		fresh = append(fresh, signature)
	}
	others := slices.DeleteFunc(list.Items, func(item *jsontree.Value) bool {
		header := jsontree.ParseSegment(item.Get("protected").Str())
		return header.Root.Get("kid").Str() == public.KeyID
	})
	*list = jsontree.Value{Kind: jsontree.Array, Items: slices.Concat(fresh, others)}
	if len(list.Items) > card.MaxSignatures {
		return nil, fmt.Errorf("the card would have %d signatures, and the limit is %d; remove those of old keys", len(list.Items), card.MaxSignatures)
	}
	return render(root)
}

// parseForSigning returns a card and its signatures member, which it adds if there is none.
func parseForSigning(body []byte) (root, list *jsontree.Value, err error) {
	if len(body) > card.MaxBytes {
		return nil, nil, errTooLarge
	}
	tree, err := jsontree.Parse(body)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("the card is not valid JSON: %w", err)
	case !tree.Root.Is(jsontree.Object):
		return nil, nil, errors.New("the card is not a JSON object")
	case tree.Duplicate != "":
		return nil, nil, fmt.Errorf("the card repeats the name at %q, so parsers would disagree on what was signed; keep one", clip(tree.Duplicate))
	case tree.BadUnicode:
		return nil, nil, errors.New("the card has invalid UTF-8 or a lone surrogate; save it as UTF-8")
	}
	root = tree.Root
	list = root.Get("signatures")
	if list == nil {
		list = &jsontree.Value{Kind: jsontree.Array}
		root.Members = append(root.Members, jsontree.Member{Name: "signatures", Value: list})
	}
	if !list.Is(jsontree.Array) && !list.Is(jsontree.Null) {
		return nil, nil, errors.New("the card's signatures member is not an array; remove it")
	}
	return root, list, nil
}

func signPayload(signer jose.Signer, payload []byte) (*jsontree.Value, error) {
	jws, err := signer.Sign(payload)
	if err != nil {
		return nil, err
	}
	compact, err := jws.DetachedCompactSerialize()
	protected, signature, _ := strings.Cut(compact, "..")
	return with(with(nil, "protected", textValue(protected)), "signature", textValue(signature)), err
}

var errTooLarge = fmt.Errorf("with its signatures the card is larger than the limit of %d MiB; shorten it", card.MaxBytes>>20)

// render indents a card for reading, unless that would take it past the size limit.
func render(root *jsontree.Value) ([]byte, error) {
	compact := root.AppendJSON(nil)
	if len(compact) > card.MaxBytes {
		return nil, errTooLarge
	}
	indented, err := jsontext.AppendFormat(nil, compact, jsontext.WithIndent("  "))
	if len(indented) >= card.MaxBytes {
		return compact, err
	}
	return append(indented, '\n'), err
}
