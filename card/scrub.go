package card

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

var privateKeyMembers = []string{"d", "p", "q", "dp", "dq", "qi", "k", "priv"}

// scrubber takes credentials and NULs out of a copy of the document before anything
// is read from it, so that no later step can repeat one.
type scrubber struct {
	*report
	// secretEnds holds the end of each secret found, to know it where it stands alone.
	secretEnds []string
	repeats    *strings.Replacer
	// guesses are the likely secrets. Only they are masked, and not the text around them, since the card can still be listed.
	guesses []string
	masker  *strings.Replacer
	// ofAddress are the secrets in the card's own address, which the card may repeat.
	ofAddress []string
}

func (s *scrubber) scrub(root *node) {
	s.inspect(root, "")
	if s.secretEnds != nil {
		s.repeats = newMasker(s.secretEnds)
	}
	if s.guesses != nil {
		s.masker = newMasker(s.guesses)
	}
	if s.repeats != nil || s.masker != nil {
		s.redactRepeats(root.value)
	}
}

// HoldsSecret reports whether reading the card would find a credential or a likely one.
func (d *Document) HoldsSecret() bool {
	s := scrubber{report: &report{}}
	s.inspect(newRoot(inNameOrder(d.Root), nil), "")
	return s.secretEnds != nil || s.guesses != nil
}

// digest tells one card's likely secrets from another's, and is empty where there are none.
func (s *scrubber) digest() string {
	if s.guesses == nil {
		return ""
	}
	return Hash([]byte(strings.Join(sortedSet(s.guesses), "\n")))
}

// inspect takes a value and the name that it goes by: its member's, its list's, or that of the pair that it is the value of.
func (s *scrubber) inspect(n *node, name string) {
	v := n.value
	if n.token == "signature" && isSignatureValue(v.Str()) {
		return
	}
	if v.Kind == jsontree.String {
		v.Text = s.inspectValue(n, name, s.inspectText(n, v.Text, ""))
	}
	if v.Get("kty") != nil {
		s.inspectKey(n, v)
	}
	if v.Kind == jsontree.String && n.token == "protected" {
		s.inspectHeader(n, jsontree.ParseSegment(v.Text).Root)
	}
	if size(v) == 0 {
		return
	}
	// One node serves all the children in turn, as nothing keeps it.
	child := &node{parent: n}
	for i, item := range v.Items {
		child.token, child.value = strconv.Itoa(i), item
		s.inspect(child, n.token)
	}
	pairName := nameOfPair(n)
	for i := range v.Members {
		member := &v.Members[i]
		// Until the name is known to be harmless, a finding points at the object.
		// Dropping a NUL from it could let an unsigned member pass for a signed one.
		member.Name = s.maskGuesses(n, s.inspectText(n, member.Name, "\ufffd"))
		child.token, child.value = member.Name, member.Value
		if member.Name == "value" || member.Name == "Value" {
			s.inspect(child, pairName)
		} else {
			s.inspect(child, member.Name)
		}
	}
}

func (s *scrubber) inspectText(at *node, text, forNUL string) string {
	found := findCredentials(text)
	if !isPrintableASCII(text) && strings.ContainsFunc(text, isDeceptive) {
		s.add(codeHiddenText, at, "The text holds control or invisible characters.")
		text = strings.ReplaceAll(text, "\x00", forNUL)
	}
	if found == nil {
		return text
	}
	s.add(codeCredential, at, "The card holds %s.", found[0].kind)
	for _, credential := range found {
		s.remember(credential.secret)
	}
	return redacted
}

// inspectValue masks a value that its name gives away, or the likely secrets inside it.
func (s *scrubber) inspectValue(n *node, name, text string) string {
	if value := strings.TrimSpace(visiblePart(text)); isSecretMember(name, value) {
		s.suspect(n, value)
		return MaskedSecret
	}
	return s.maskGuesses(n, text)
}

// nameOfPair returns the name in an object such as {"name": "X-API-Key", "value": …}, and "" for any other value.
func nameOfPair(n *node) string {
	if n.value.Get("value") == nil && n.value.Get("Value") == nil {
		return ""
	}
	return n.extra("name", "key", "header").scalar()
}

func (s *scrubber) maskGuesses(at *node, text string) string {
	visible := visiblePart(text)
	where := inProse
	if strings.Contains(visible, "/") && !strings.Contains(strings.TrimSpace(visible), " ") {
		where = inAddress
	}
	secrets := slices.Concat(guessSecrets(visible, where), repeatedIn(visible, s.ofAddress))
	if len(secrets) == 0 {
		return text
	}
	s.suspect(at, secrets...)
	return newMasker(secrets).Replace(visible)
}

func (s *scrubber) suspect(at *node, secrets ...string) {
	s.add(codePossibleCredential, at, "This value looks like a secret. It is masked, and the card waits for review.")
	s.guesses = append(s.guesses, secrets...)
}

// inspectHeader looks into a JWS header, where a signer can embed its whole key, or name its key set with a token.
func (s *scrubber) inspectHeader(at *node, header *jsontree.Value) {
	s.inspectKey(at, header.Get("jwk"))
	if keyURL := header.Get("jku").Str(); Mask(keyURL) != keyURL {
		s.suspect(at, keyURL)
	}
}

func (s *scrubber) inspectKey(at *node, key *jsontree.Value) {
	parts := privateParts(key)
	for _, part := range parts {
		s.remember(part.Text)
		part.Text = redacted
	}
	if parts != nil {
		s.add(codeCredential, at, "The card holds a private key.")
	}
}

// privateParts finds the private members of a JSON Web Key.
func privateParts(key *jsontree.Value) (parts []*jsontree.Value) {
	for _, name := range privateKeyMembers {
		if part := key.Get(name); isPrivatePart(part.Str()) {
			parts = append(parts, part)
		}
	}
	return parts
}

func isPrivatePart(text string) bool { return len(text) >= 16 && looksRandom(text) }

func (s *scrubber) remember(secret string) {
	// A shorter secret would match ordinary words.
	if secret = strings.TrimRight(secret, "."); len(secret) >= 6 {
		s.secretEnds = append(s.secretEnds, secret[max(0, len(secret)-16):])
	}
}

func (s *scrubber) redactRepeats(v *jsontree.Value) {
	if text := s.withoutRepeats(v.Text); text != v.Text {
		v.Kind = jsontree.String
		v.Text = text
	}
	for _, item := range v.Items {
		s.redactRepeats(item)
	}
	for i, member := range v.Members {
		v.Members[i].Name = s.withoutRepeats(member.Name)
		s.redactRepeats(member.Value)
	}
}

func (s *scrubber) withoutRepeats(text string) string {
	switch {
	case s.repeats != nil && s.repeats.Replace(text) != text:
		return redacted
	case s.masker != nil:
		return s.masker.Replace(text)
	default:
		return text
	}
}

// text scrubs text that was taken from the document by other means.
func (s *scrubber) text(text string) string {
	if HoldsCredential(text) {
		return redacted
	}
	return strings.ReplaceAll(s.withoutRepeats(Mask(text)), "\x00", "\ufffd")
}

func (s *scrubber) pointer(pointer string) (clean string) {
	for token := range jsontext.Pointer(pointer).Tokens() {
		clean = jsontree.Child(clean, s.text(token))
	}
	return clean
}

func (s *scrubber) signature(signature Signature) Signature {
	paths := make([]string, len(signature.UnsignedPaths))
	for i, path := range signature.UnsignedPaths {
		paths[i] = s.pointer(path)
	}
	signature.UnsignedPaths = paths
	for _, text := range []*string{&signature.Algorithm, &signature.KeyID, &signature.KeyURL, &signature.Reason} {
		*text = s.text(*text)
	}
	return signature
}
