package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const maxTokenBytes = 64

// tokens is a run of folded, unstemmed words, packed to spare an allocation for each.
type tokens struct {
	// data holds each word behind a byte with its length.
	data []byte
	// keepStopWords is set while reading text in which every word may matter, such as a name.
	keepStopWords bool
	// forQuery leaves out the single characters that are indexed beside bigrams.
	forQuery bool
	// length counts the words as written, without the extra forms of some.
	length int
}

// nextToken splits the first word off packed data.
func nextToken(data []byte) (token, rest []byte) {
	end := 1 + int(data[0])
	return data[1:end], data[end:]
}

func (t *tokens) read(text string) {
	if isASCII(text) {
		t.readSpaced(text)
		return
	}
	for text = withoutAccents(text); text != ""; {
		spaced := prefixWhile(text, func(r rune) bool { return !isUnspaced(r) })
		t.readSpaced(spaced)
		unspaced := prefixWhile(text[len(spaced):], isUnspaced)
		t.readUnspaced(unspaced)
		text = text[len(spaced)+len(unspaced):]
	}
}

// readSpaced reads text in scripts that mark where words end.
func (t *tokens) readSpaced(text string) {
	for text != "" {
		// Nearly every word is plain letters before a space, which needs no segmenting.
		end := 0
		for end < len(text) && text[end]-'a' < 26 {
			end++
		}
		if end == len(text) || text[end] == ' ' {
			t.length += t.emit(text[:end])
		} else {
			end = strings.IndexByte(text, ' ')
			if end < 0 {
				end = len(text)
			}
			t.readSegments(text[:end])
		}
		text = text[min(end+1, len(text)):]
	}
}

func (t *tokens) readSegments(text string) {
	for segments := words.FromString(text); segments.Next(); {
		// A segment can still hold joiners, as in snake_case, acme.com and l'agent.
		for rest := segments.Value(); rest != ""; {
			rest = rest[len(prefixWhile(rest, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })):]
			word := prefixWhile(rest, isWordRune)
			rest = rest[len(word):]
			if rest == "" && len(word) == 1 {
				word += languageSuffix(text[segments.End():])
			}
			t.readCamelCase(word)
		}
	}
}

// languageSuffix keeps C++, C# and C apart.
func languageSuffix(after string) string {
	for _, suffix := range [...]string{"++", "#"} {
		if strings.HasPrefix(after, suffix) {
			return suffix
		}
	}
	return ""
}

// readCamelCase emits the parts of a word and the whole, so that both "hub" and "github" find GitHub.
func (t *tokens) readCamelCase(word string) {
	start := 0
	var previous rune
	for i, r := range word {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(previous) || startsWord(word[i+utf8.RuneLen(r):])) {
			t.length += t.emitFolded(word[start:i])
			start = i
		}
		previous = r
	}
	t.length += t.emitFolded(word[start:])
	if start > 0 {
		t.emitFolded(word)
	}
}

// startsWord tells the R of PDFReader from the F of PDFs, by what follows it.
func startsWord(after string) bool {
	lower := prefixWhile(after, unicode.IsLower)
	return lower != "" && lower != "s"
}

// readUnspaced emits overlapping pairs of characters. An index also gets the single characters
// that can be words: each ideograph, and the first syllable of a Korean word.
func (t *tokens) readUnspaced(run string) {
	previous := 0
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if i > 0 {
			t.length += t.emit(run[previous:end])
		}
		canBeWord := unicode.Is(unicode.Han, r) || (i == 0 && unicode.Is(unicode.Hangul, r))
		if i == 0 && end == len(run) {
			t.length += t.emit(run)
		} else if !t.forQuery && canBeWord {
			t.emit(run[i:end])
		}
		previous = i
	}
}

func (t *tokens) emitFolded(word string) int { return t.emit(foldCase(word)) }

// emit returns the number of words that it added.
func (t *tokens) emit(word string) int {
	if word == "" || (!t.keepStopWords && isStopWord(word)) {
		return 0
	}
	word = cut(word, maxTokenBytes)
	t.data = append(append(t.data, byte(len(word))), word...)
	return 1
}

func stem(word []byte) []byte {
	env := snowballstem.NewEnv(string(word))
	english.Stem(env)
	return []byte(env.Current())
}

var (
	caseFolder = cases.Fold()
	// Unicode does not decompose these letters, but people type them without the stroke.
	plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe")
)

func foldCase(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return plainLetters.Replace(caseFolder.String(text))
}

// accents are the marks that writers often leave out. Those of Indic scripts, Thai and kana are not among them.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, {Lo: 0x0591, Hi: 0x05bd, Stride: 1}, {Lo: 0x064b, Hi: 0x0652, Stride: 1},
}}

func withoutAccents(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if unicode.In(r, accents, unicode.Variation_Selector) || r == '\u00ad' {
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// isUnspaced reports a letter of a script in which spaces do not separate words, or words from their endings.
func isUnspaced(r rune) bool {
	return r >= 0x0e00 && isWordRune(r) && (r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

func isASCII(text string) bool {
	var all byte
	for i := range len(text) {
		all |= text[i]
	}
	return all < utf8.RuneSelf
}

func prefixWhile(text string, accept func(rune) bool) string {
	for i, r := range text {
		if !accept(r) {
			return text[:i]
		}
	}
	return text
}

// cut shortens text to at most limit bytes, between characters.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
