package card

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// MaskedSecret stands where a secret was. Unlike brackets, it leaves a URL valid.
const MaskedSecret = "REDACTED"

// Mask returns an address, or a message that may quote one, without the secrets in it.
func Mask(text string) string { return MaskAbout(text, "") }

// MaskAbout is Mask for a message about an address, which may repeat the address's secret with nothing to announce it.
func MaskAbout(message, address string) string {
	visible := visiblePart(message)
	secrets := slices.Concat(secretsIn(visible), repeatedIn(visible, secretsIn(address)))
	switch {
	case len(secrets) == 0:
		return message
	case strings.Contains(visible, "PRIVATE KEY"):
		return redacted // only the key's first line was found
	default:
		return newMasker(secrets).Replace(visible)
	}
}

func secretsIn(address string) []string {
	secrets := guessSecrets(address, inAddress)
	for _, found := range findCredentials(address) {
		secrets = append(secrets, found.secret)
	}
	return secrets
}

// repeatedIn returns those of an address's secrets that a text holds, as they are spelled there or decoded.
func repeatedIn(text string, secrets []string) (repeated []string) {
	for _, secret := range secrets {
		for _, spelling := range []string{secret, percentDecoded(secret)} {
			if strings.Contains(text, spelling) {
				repeated = append(repeated, spelling)
			}
		}
	}
	return repeated
}

// newMasker replaces each secret wherever it stands.
func newMasker(secrets []string) *strings.Replacer {
	// A replacer takes the length of its longest pattern at each byte, so a long secret goes in pieces.
	const piece = 64
	var pieces []string
	for _, secret := range secrets {
		for ; len(secret) >= 2*piece; secret = secret[piece:] {
			pieces = append(pieces, secret[:piece])
		}
		pieces = append(pieces, secret)
	}
	// The first pattern that fits wins, and one secret may be the start of another.
	slices.SortFunc(pieces, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(pieces))
	for _, text := range pieces {
		pairs = append(pairs, text, MaskedSecret)
	}
	return strings.NewReplacer(pairs...)
}

var (
	jsonEscape = regexp.MustCompile(`\\(?:u[0-9a-fA-F]{4}|[\\/"nrt])`)
	// looseMember is a member of JSON, or of what was meant to be: JavaScript, Python or YAML.
	looseMember = regexp.MustCompile(`([\w-]+)["']?\s*:(?:[\s\[]*["']|[ \t]*)([^\s"']{8,})`)
	loneAddress = regexp.MustCompile(`(?i)(?:^|")(https?://[^\s"]+)`)
)

// HoldsSecret reports whether text holds a credential or a likely one, and so must not be repeated.
// The text can be an address, prose, a key, or a document that is not quite JSON.
func HoldsSecret(text string) bool {
	if Mask(text) != text {
		return true
	}
	if tree, err := jsontree.Parse([]byte(text)); err == nil && (&Document{tree}).HoldsSecret() {
		return true
	}
	unescaped := visiblePart(jsonEscape.ReplaceAllStringFunc(text, unescapeJSON))
	if unescaped != text && Mask(unescaped) != unescaped {
		return true
	}
	for _, match := range loneAddress.FindAllStringSubmatch(unescaped, -1) {
		if HoldsCredential(match[1]) {
			return true
		}
	}
	return slices.ContainsFunc(looseMember.FindAllStringSubmatch(unescaped, -1), func(match []string) bool {
		name, value := match[1], match[2]
		if name == "protected" {
			header := jsontree.ParseSegment(value).Root
			return privateParts(header.Get("jwk")) != nil || AddressHoldsSecret(header.Get("jku").Str())
		}
		isKeyPart := slices.Contains(privateKeyMembers, name) && isPrivatePart(value)
		return isKeyPart || isSecretMember(name, value)
	})
}

func unescapeJSON(escape string) string {
	if plain, err := strconv.Unquote(`"` + escape + `"`); err == nil {
		return plain
	}
	return escape[1:] // "\/", or half of a surrogate pair
}

var userInfo = regexp.MustCompile(`^\s*(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?(?://)?[^/?#]*@`)

// AddressHoldsSecret reports whether an address has a user name, a token, or a parameter such as api_key with a real value.
func AddressHoldsSecret(address string) bool {
	return userInfo.MatchString(address) || Mask(address) != address
}

// ReportsSecret reports whether a card with these findings holds a credential or a likely one.
func ReportsSecret(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Code == codePossibleCredential.name || f.Code == codeCredential.name })
}

// Masked returns the signature without the secrets that its header may have brought.
func (s Signature) Masked() Signature { return new(scrubber).signature(s) }
