package card

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

var privateKeyMembers = []string{"d", "p", "q", "dp", "dq", "qi", "k"}

// scrubber takes credentials and NULs out of a copy of the document before anything
// is read from it, so that no later step can repeat one.
type scrubber struct {
	*report
	// secretEnds holds the end of each secret found, to know it where it stands alone.
	secretEnds []string
	repeats    *strings.Replacer
}

func (s *scrubber) scrub(root *node) {
	s.inspect(root)
	if s.secretEnds == nil {
		return
	}
	pairs := make([]string, 0, 2*len(s.secretEnds))
	for _, end := range s.secretEnds {
		pairs = append(pairs, end, "")
	}
	s.repeats = strings.NewReplacer(pairs...)
	s.redactRepeats(root.value)
}

func (s *scrubber) inspect(n *node) {
	v := n.value
	if n.token == "signature" && isSignatureValue(v.Str()) {
		return
	}
	if v.Kind == jsontree.String {
		v.Text = s.inspectText(n, v.Text, "")
		if mayBeCredential(n.token, v.Text) {
			s.add(codePossibleCredential, n, "This value looks like a secret.")
		}
	}
	if v.Get("kty") != nil {
		s.inspectKey(n, v)
	}
	if v.Kind == jsontree.String && n.token == "protected" {
		s.inspectKey(n, decodeSegment(v.Text).Get("jwk")) // a signer can embed its whole key in the JWS header
	}
	i := 0
	for child := range n.children() {
		if v.Kind == jsontree.Object {
			// Until the name is known to be harmless, a finding points at the object.
			// Dropping a NUL from it could let an unsigned member pass for a signed one.
			child.token = s.inspectText(n, child.token, "\ufffd")
			v.Members[i].Name = child.token
		}
		s.inspect(child)
		i++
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

// inspectKey finds the private parts of a JSON Web Key.
func (s *scrubber) inspectKey(at *node, key *jsontree.Value) {
	isPrivate := false
	for _, name := range privateKeyMembers {
		if part := key.Get(name); len(part.Str()) >= 16 && looksRandom(part.Text) {
			s.remember(part.Text)
			part.Text, isPrivate = redacted, true
		}
	}
	if isPrivate {
		s.add(codeCredential, at, "The card holds a private key.")
	}
}

func (s *scrubber) remember(secret string) {
	// A shorter secret would match ordinary words.
	if secret = strings.TrimRight(secret, "."); len(secret) >= 6 {
		s.secretEnds = append(s.secretEnds, secret[max(0, len(secret)-16):])
	}
}

func (s *scrubber) redactRepeats(v *jsontree.Value) {
	if s.isRepeat(v.Text) {
		v.Kind, v.Text = jsontree.String, redacted
	}
	for _, item := range v.Items {
		s.redactRepeats(item)
	}
	for i, member := range v.Members {
		if s.isRepeat(member.Name) {
			v.Members[i].Name = redacted
		}
		s.redactRepeats(member.Value)
	}
}

func (s *scrubber) isRepeat(text string) bool {
	return s.repeats != nil && s.repeats.Replace(text) != text
}

// text scrubs text that was taken from the document by other means.
func (s *scrubber) text(text string) string {
	if HoldsCredential(text) || s.isRepeat(text) {
		return redacted
	}
	return strings.ReplaceAll(text, "\x00", "\ufffd")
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
