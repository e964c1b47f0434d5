package card

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

const redacted = "[redacted]"

// credentialFormat is a kind of secret that can be told from its text alone.
type credentialFormat struct {
	kind string
	// hints start a match. Looking for them first keeps the patterns off ordinary text.
	hints   []string
	pattern *regexp.Regexp
	// isReal is given the pattern's group, and tells a secret from a placeholder.
	isReal func(secret string) bool
}

func vendorToken(kind, pattern string, hints ...string) credentialFormat {
	return credentialFormat{kind, hints, regexp.MustCompile(`(?:^|[^A-Za-z0-9]|%[0-9A-F]{2}|\\n)` + pattern), looksRandom}
}

var credentialFormats = []credentialFormat{
	{"a private key", []string{"-----BEGIN"},
		regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[A-Za-z-]+: [^\n\\]*)*([A-Za-z0-9+/]{16,})`), looksRandom},
	{"a JSON Web Token", []string{"eyJ", "eyA", "ewo"},
		regexp.MustCompile(`(e[wy][\w-]{8,}\.e[\w-]{2,}\.[\w-]*)`), isJWT},
	{"a password in a URL", []string{"://"},
		regexp.MustCompile(`://[^\s/?#@:"]*:([^\s/?#"]+)@[\pL\pN\[]`), isPassword},
	// Where the URL is the whole value and not part of a sentence, even "password" is what clients would send.
	{"a password in a URL", []string{"://"},
		regexp.MustCompile(`^https?://[^\s/?#@:]*:([^\s/?#]+)@\S+$`), isFilledIn},
	vendorToken("an AWS access key", `AKIA([A-Z0-9]{16})\b`, "AKIA"),
	vendorToken("a GitHub token", `(?:gh[pousr]_|github_pat_)(\w{36,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	vendorToken("a GitLab token", `glpat-([\w-]{20,})`, "glpat-"),
	vendorToken("a Slack token", `(?:xox[abeprs]|xapp)-(\d[A-Za-z0-9-]{20,})`, "xox", "xapp-"),
	vendorToken("a Slack webhook", `hooks\.slack\.com/services/T\w+/B\w+/(\w{24})`, "hooks.slack"),
	vendorToken("a Stripe key", `(?:[sr]k_(?:live|test)|whsec)_([A-Za-z0-9]{24,})`, "sk_", "rk_", "whsec_"),
	vendorToken("an OpenAI or Anthropic key", `sk-((?:proj|svcacct|admin|ant|or)-[\w-]{32,}|[A-Za-z0-9]{32,})`, "sk-"),
	vendorToken("a Google API key", `AIza([\w-]{35})`, "AIza"),
	vendorToken("a Google OAuth secret", `(?:GOCSPX-|ya29\.)([\w-]{28,})`, "GOCSPX-", "ya29."),
	vendorToken("a Hugging Face token", `hf_([A-Za-z0-9]{34,})`, "hf_"),
	vendorToken("an npm token", `npm_([A-Za-z0-9]{36,})`, "npm_"),
	vendorToken("a PyPI token", `pypi-AgE([\w-]{50,})`, "pypi-AgE"),
	vendorToken("a SendGrid key", `SG\.([\w-]{22}\.[\w-]{43})`, "SG."),
	vendorToken("an agentdex token", `adx_([a-z2-7]{26})\b`, "adx_"),
	vendorToken("a Groq or xAI key", `(?:gsk_|xai-)([A-Za-z0-9]{48,})`, "gsk_", "xai-"),
}

type credentialHint struct {
	text   string
	format int
}

// hintsByStart holds the hints by their first byte, so that one pass over a text finds them all.
var hintsByStart = func() (table [256][]credentialHint) {
	for i, format := range credentialFormats {
		for _, hint := range format.hints {
			table[hint[0]] = append(table[hint[0]], credentialHint{hint, i})
		}
	}
	return table
}()

// credential is a secret that was found in a text.
type credential struct {
	kind, secret string
}

// HoldsCredential reports whether text holds a private key, a JWT, a password in a URL or a vendor's token.
func HoldsCredential(text string) bool { return findCredentials(text) != nil }

func findCredentials(text string) (found []credential) {
	text = visiblePart(text)
	var tried uint64
	for i := 0; i+3 < len(text); i++ {
		for _, hint := range hintsByStart[text[i]] {
			if text[i+1] != hint.text[1] || tried&(1<<hint.format) != 0 || !strings.HasPrefix(text[i:], hint.text) {
				continue
			}
			tried |= 1 << hint.format
			if hint.text == "://" && !strings.Contains(text[i:], "@") {
				continue
			}
			format := credentialFormats[hint.format]
			for _, match := range format.pattern.FindAllStringSubmatch(text, -1) {
				if format.isReal(match[1]) {
					found = append(found, credential{format.kind, match[1]})
				}
			}
		}
	}
	return found
}

func isJWT(token string) bool {
	parts := strings.Split(token, ".")
	header, claims := jsontree.ParseSegment(parts[0]), jsontree.ParseSegment(parts[1])
	return !isPlaceholder(parts[2]) && header.Root.Get("alg") != nil && claims.Root.Is(jsontree.Object)
}

// signatureSizes are those of ES256 and EdDSA, ES384, ES512 and RSA, in bytes.
var signatureSizes = []int{64, 96, 132, 256, 384, 512}

// isSignatureValue tells the random text of a JWS signature, which now and then spells a vendor's token by chance.
func isSignatureValue(text string) bool {
	data, err := base64.RawURLEncoding.Strict().DecodeString(text)
	return err == nil && slices.Contains(signatureSizes, len(data))
}

var placeholderWords = []string{
	"your", "example", "placeholder", "changeme", "change_me", "change-me", "redacted", "replace", "insert", "sample", "dummy",
	"xxxx", "****", "...", "…", "${", "{{", "_here", "-here",
}

func isPlaceholder(secret string) bool {
	lower := strings.ToLower(secret)
	for _, word := range placeholderWords {
		if !strings.Contains(lower, word) {
			continue
		}
		// A long random token holds a short word by chance, but seldom in one case throughout.
		if len(secret) < 48 || strings.Contains(secret, word) || strings.Contains(secret, strings.ToUpper(word)) {
			return true
		}
	}
	return false
}

var (
	stockPassword = regexp.MustCompile(`(?i)^(?:(?:my|the|db|user|client|api|access|app)[_-]?)?(?:pass|password|passwd|pwd|pw|secret|token|key)$`)
	templateSlot  = regexp.MustCompile(`^(?:[xX*]+|<.*>|\{.*\}|\[.*\]|%[A-Z_]+%|%3[Cc].*%3[Ee]|\$[A-Z_]+|[A-Z]+(?:_[A-Z]+)+)$`)
)

func isFilledIn(secret string) bool {
	return !isPlaceholder(secret) && !templateSlot.MatchString(secret)
}

func isPassword(secret string) bool { return isFilledIn(secret) && !stockPassword.MatchString(secret) }

// looksRandom is false for filler such as 0000… too.
func looksRandom(secret string) bool { return variety(secret) > 2 && !isPlaceholder(secret) }

func variety(secret string) int {
	var seen [256]bool
	count := 0
	for _, c := range []byte(secret) {
		if !seen[c] {
			seen[c] = true
			count++
		}
	}
	return count
}
