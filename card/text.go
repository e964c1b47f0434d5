package card

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Cut returns text, or its start and an ellipsis, in at most the given number of characters.
func Cut(text string, runes int) string {
	if len(text) <= runes {
		return text
	}
	if runes <= 0 {
		return ""
	}
	var count, end int
	for i := range text {
		if count == runes {
			return strings.TrimRightFunc(text[:end], unicode.IsSpace) + "…"
		}
		count++
		end = i
	}
	return text
}

// Plain returns text on one line, without the characters that could drive a
// terminal or hide instructions from the people who read it.
func Plain(text string) string { return strings.Join(strings.Fields(visiblePart(text)), " ") }

func visiblePart(text string) string {
	if isPrintableASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, text)
}

func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && !unicode.IsSpace(r)
	}
	return !unicode.IsSpace(r) &&
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isDeceptive picks the invisible characters that no script or emoji needs.
func isDeceptive(r rune) bool {
	if r < 0xa0 {
		return r != 0x85 && isInvisible(r)
	}
	const leftToRightOverride, rightToLeftOverride = 0x202d, 0x202e
	isTag := 0xe0000 <= r && r < 0xe007f
	return isTag || r == leftToRightOverride || r == rightToLeftOverride
}

// NormalizeTag returns the form in which tags and skill ids are compared: NFKC,
// case folded, and each run of spaces, "_", "-" and "," made one "-".
func NormalizeTag(tag string) string {
	if isNormalTag(tag) {
		return tag
	}
	return strings.Join(strings.FieldsFunc(Fold(tag), func(r rune) bool {
		return r == '_' || r == '-' || r == ',' || unicode.IsSpace(r)
	}), "-")
}

// isNormalTag is true of most tags: lower-case ASCII words, joined by single hyphens.
func isNormalTag(tag string) bool {
	inWord := false
	for _, c := range []byte(tag) {
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
			inWord = true
		case c == '-' && inWord:
			inWord = false
		default:
			return false
		}
	}
	return inWord
}

// Fold returns the form in which names are compared: NFKC, case folded, and without invisible characters.
func Fold(text string) string {
	if isPrintableASCII(text) {
		return strings.ToLower(text)
	}
	// Folding can undo a composition, so NFKC runs on both sides of it. NFKC can add spaces.
	return Plain(norm.NFKC.String(cases.Fold().String(norm.NFKC.String(visiblePart(text)))))
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// distinct keeps the first of the items that share a key, in place. It never returns nil.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	if items == nil {
		return []T{}
	}
	if len(items) < 2 {
		return items
	}
	seen := map[K]struct{}{} // without a size, it stays on the stack while it is small
	kept := items[:0]
	for _, item := range items {
		k := key(item)
		if _, repeated := seen[k]; !repeated {
			seen[k] = struct{}{}
			kept = append(kept, item)
		}
	}
	return kept
}

func itself[T any](value T) T { return value }

func sortedSet[T ~string](items []T) []T {
	slices.Sort(items)
	return slices.Compact(items)
}

func asStrings[T ~string](values ...T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// DistinctTags keeps the first spelling of each tag.
func DistinctTags(tags []string) []string { return distinct(tags, NormalizeTag) }
