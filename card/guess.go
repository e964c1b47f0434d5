package card

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A likely secret has no format of its own. It is guessed from the name before it, and from how it looks.

// The ends of names, as bareName writes them.
var (
	secretNameEnds = []string{
		"apikey", "apikeys", "accesskey", "secretkey", "privatekey", "subscriptionkey", "authkey", "appkey",
		"secret", "password", "passwd", "pwd", "passphrase", "token", "credential", "credentials", "authorization", "jwt",
	}
	// doubtfulNameEnds name ordinary parameters too, such as ?key=billing.
	doubtfulNameEnds = []string{"key", "sig", "signature", "auth", "hmac", "pass", "jsessionid"}
	publicNameEnds   = []string{
		"publickey", "pubkey", "cachekey", "idempotencykey", "partitionkey", "sortkey", "pagetoken", "nexttoken", "continuationtoken",
	}
	// secretMembers are the names under which even a short value is suspect.
	secretMembers = []string{
		"apiKey", "xApiKey", "secret", "clientSecret", "secretKey", "password", "token", "accessToken", "authToken",
		"bearerToken", "refreshToken", "privateKey", "credential", "credentials", "authorization",
	}
)

var (
	parameterPattern = regexp.MustCompile(`[?&;#]([\w%.\[\]-]+)=([^?&;#\s"'<>]+)`)
	addressPiece     = regexp.MustCompile(`[^/?&;#\s"'<>]+`)
	// wordPattern is one part of a name that a person made up, such as a2a, billing2 or 20270104.
	wordPattern = regexp.MustCompile(`^(?:\w{0,3}|\d{1,8}|(?:[a-z]+|[A-Z]+|[a-z]*(?:[A-Z][a-z]{2,})+)\d{0,4})$`)
	// coinPattern is the address of a currency on Ethereum or Solana, which is also called a token.
	coinPattern = regexp.MustCompile(`^(?:0x[0-9a-fA-F]{40}|[1-9A-HJ-NP-Za-km-z]{43,44})$`)
)

// bareName keeps the letters of a name, in lower case.
func bareName(name string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
}

func endsWithAny(name string, ends ...string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(name, end) })
}

// isPublicValue knows the random-looking values that are there to be read.
func isPublicValue(name, value string) bool {
	isPlainToken := strings.HasSuffix(name, "token") && !endsWithAny(name, "accesstoken", "authtoken", "apitoken", "bearertoken", "refreshtoken")
	isCoin := isPlainToken && coinPattern.MatchString(value)
	return isCoin || endsWithAny(name, publicNameEnds...) || strings.Contains(value, "://")
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// looksGenerated is true of most values that are neither words nor placeholders.
func looksGenerated(value string) bool {
	isWallet := strings.HasPrefix(value, "0x") && len(value) == 42
	return !isWallet && hasDigit(value) && !strings.Contains(value, " ") && variety(value) > 6 && isPassword(value)
}

// isNoise is true of a value that no person made up from words and numbers.
func isNoise(value string) bool {
	if strings.Contains(value, " ") || variety(value) <= 6 || !isPassword(value) {
		return false
	}
	for part := range strings.FieldsFuncSeq(value, func(c rune) bool { return strings.ContainsRune("-_./:,", c) }) {
		if !wordPattern.MatchString(part) {
			return true
		}
	}
	return false
}

// isSecretMember judges the whole value of a JSON member.
func isSecretMember(member, value string) bool {
	if len(value) < 8 || strings.Contains(value, " ") {
		return false
	}
	name := bareName(member)
	if !endsWithAny(name, secretNameEnds...) || isPublicValue(name, value) {
		return false
	}
	isSuspect := indexOfName(secretMembers, member) >= 0
	if isSuspect && looksGenerated(value) {
		return true
	}
	return len(value) >= shortestInProse && isNoise(value)
}

// isSecretParameter judges a parameter of an address, decoded.
func isSecretParameter(parameter, value string) bool {
	name := bareName(parameter)
	value = strings.ReplaceAll(value, " ", "+")
	switch {
	case isPublicValue(name, value):
		return false
	case endsWithAny(name, secretNameEnds...):
		return isPassword(value) && (len(value) >= 12 || len(value) >= 6 && hasDigit(value))
	case endsWithAny(name, doubtfulNameEnds...):
		return len(value) >= 12 && isNoise(value)
	default:
		// Azure Functions takes its key as "code".
		return name == "code" && len(value) >= 32 && isNoise(value)
	}
}

// setting is where a text stands, which decides how much doubt a value gets.
type setting int

const (
	// inProse an address is often an example, with a made-up key.
	inProse setting = iota
	// inAddress every value is one that clients would send.
	inAddress
)

const shortestInProse = 16

// guessSecrets returns the likely secrets in a text, as they are spelled there.
func guessSecrets(text string, where setting) []string {
	secrets := slices.Concat(guessByLeadIn(text), guessParameters(text, where))
	if !strings.Contains(text, "%") {
		return secrets
	}
	for _, piece := range addressPiece.FindAllString(text, -1) {
		if decoded := percentDecoded(piece); decoded != piece && revealsSecret(decoded, piece, where) {
			_, value, isParameter := strings.Cut(strings.TrimRight(piece, "="), "=")
			if !isParameter || revealsSecret(percentDecoded(strings.TrimSuffix(piece, value)), piece, where) {
				value = piece
			}
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// revealsSecret reports whether decoding a piece of an address has brought a secret to light.
func revealsSecret(decoded, piece string, where setting) bool {
	isNewCredential := HoldsCredential(decoded) && !HoldsCredential(piece)
	return isNewCredential || guessByLeadIn(decoded) != nil || guessParameters(decoded, where) != nil
}

// percentDecoded also undoes the repeated encoding of an address inside another.
func percentDecoded(text string) string {
	const deepest = 3
	for range deepest {
		if !strings.Contains(text, "%") {
			break
		}
		text = percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
			plain, _ := url.PathUnescape(escape) // the pattern admits valid escapes alone
			return plain
		})
	}
	return text
}

func guessParameters(text string, where setting) (secrets []string) {
	if !strings.Contains(text, "=") {
		return nil
	}
	for _, match := range parameterPattern.FindAllStringSubmatch(text, -1) {
		name, value := percentDecoded(match[1]), percentDecoded(match[2])
		isConvincing := where == inAddress || len(value) >= shortestInProse && isNoise(value)
		if isConvincing && isSecretParameter(name, value) {
			secrets = append(secrets, match[2])
		}
	}
	return secrets
}

func isSecretByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_-.~+/%", c) >= 0
}

// guessByLeadIn finds the long values that follow words such as "Bearer" or "X-API-Key:".
func guessByLeadIn(text string) (secrets []string) {
	const longestLeadIn = 80
	holdsJWK := strings.Contains(text, "kty")
	for start := 0; start+shortestInProse <= len(text); start++ {
		end := start
		for end < len(text) && isSecretByte(text[end]) {
			end++
		}
		value := strings.TrimRight(text[start:end], ".")
		isShortened := strings.HasSuffix(text[start:end], "...") || strings.HasPrefix(text[end:], "…")
		if len(value) >= shortestInProse && !isShortened && announcesSecret(text[max(0, start-longestLeadIn):start], percentDecoded(value), holdsJWK) {
			secrets = append(secrets, value)
		}
		start = end
	}
	return secrets
}

func announcesSecret(leadIn, value string, holdsJWK bool) bool {
	words := strings.TrimRight(leadIn, " \t\r\n\"'`\\*=:")
	gap := leadIn[len(words):]
	word := words[strings.LastIndexAny(words, " \t\r\n\"'`{,")+1:]
	name := bareName(words)
	isAssigned := strings.ContainsAny(gap, "=:")
	switch {
	case gap == "" || isPublicValue(name, value):
		return false
	case strings.HasSuffix(name, "bearer"):
		return isNoise(value) || len(value) >= 20 && looksGenerated(value)
	case gap == "=" && endsWithAny(name, "key", "token", "secret", "password"):
		return isNoise(value)
	case endsWithAny(name, "authorizationbasic", "authorizationtoken", "authorizationapikey", "apikeyis", "passwordis", "secretis"):
		return isNoise(value)
	case holdsJWK && slices.Contains(privateKeyMembers, word):
		return isAssigned && isNoise(value)
	default:
		return (isAssigned || strings.HasPrefix(word, "--")) && endsWithAny(name, secretNameEnds...) && isNoise(value)
	}
}
