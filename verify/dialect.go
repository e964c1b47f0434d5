package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gowebpki/jcs"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// dialect is a way of writing JSON with sorted members and no white space.
type dialect struct {
	compare func(a, b string) int
	quote   func(dst []byte, text string) []byte
	number  func(literal string) (string, error)
}

var (
	rfc8785 = dialect{compare: compareUTF16, quote: jsontree.AppendQuoted, number: ecmaScriptNumber}
	// python is json.dumps with sort_keys. The order of UTF-8 bytes is that of code points.
	python = dialect{compare: strings.Compare, quote: quoteASCII, number: func(literal string) (string, error) { return literal, nil }}
)

// append writes v without its omitted parts.
func (d dialect) append(dst []byte, v *jsontree.Value, omitted omissions) ([]byte, error) {
	switch v.Kind {
	case jsontree.String:
		return d.quote(dst, v.Text), nil
	case jsontree.Number:
		text, err := d.number(v.Text)
		return append(dst, text...), err
	case jsontree.Array:
		return d.appendArray(dst, v, omitted)
	case jsontree.Object:
		return d.appendObject(dst, v, omitted)
	default:
		return append(dst, v.Text...), nil
	}
}

func (d dialect) appendArray(dst []byte, v *jsontree.Value, omitted omissions) (_ []byte, err error) {
	dst = append(dst, '[')
	start := len(dst)
	for _, item := range v.Items {
		if omitted[item] {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if dst, err = d.append(dst, item, omitted); err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

func (d dialect) appendObject(dst []byte, v *jsontree.Value, omitted omissions) (_ []byte, err error) {
	dst = append(dst, '{')
	start := len(dst)
	for _, m := range sortedMembers(v, d.compare) {
		if omitted[m.Value] {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if dst, err = d.append(append(d.quote(dst, m.Name), ':'), m.Value, omitted); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

func sortedMembers(v *jsontree.Value, compare func(a, b string) int) []jsontree.Member {
	members := slices.Clone(v.Members)
	slices.SortFunc(members, func(a, b jsontree.Member) int { return compare(a.Name, b.Name) })
	return members
}

// compareUTF16 orders valid UTF-8 by its UTF-16 units. That is the order of its bytes, except that
// U+E000 to U+FFFF, which start with 0xEE or 0xEF, come after the characters that need surrogates.
func compareUTF16(a, b string) int {
	weight := func(c byte) int {
		if c == 0xEE || c == 0xEF {
			return int(c) + 0x100
		}
		return int(c)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(weight(a[i]), weight(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// quoteASCII differs from jsontree.AppendQuoted only in escaping DEL and everything above it.
func quoteASCII(dst []byte, text string) []byte {
	start := len(dst)
	dst = jsontree.AppendQuoted(dst, text)
	first := slices.IndexFunc(dst[start:], func(c byte) bool { return c >= utf8.RuneSelf-1 })
	if first < 0 {
		return dst
	}
	rest := string(dst[start+first:])
	dst = dst[:start+first]
	const hex = "0123456789abcdef"
	var units [2]uint16
	for _, r := range rest {
		if r < utf8.RuneSelf-1 {
			dst = append(dst, byte(r))
			continue
		}
		for _, u := range utf16.AppendRune(units[:0], r) {
			dst = append(dst, '\\', 'u', hex[u>>12], hex[u>>8&15], hex[u>>4&15], hex[u&15])
		}
	}
	return dst
}

func ecmaScriptNumber(literal string) (string, error) {
	f, err := strconv.ParseFloat(literal, 64)
	if err != nil {
		return "", fmt.Errorf("the number %s is too large for RFC 8785; write it as a string", clip(literal))
	}
	return jcs.NumberToJSON(f)
}

// pythonFloat writes a number as Python writes a float, which is all that a protobuf Struct holds.
func pythonFloat(literal string) (string, error) {
	f, err := strconv.ParseFloat(literal, 64)
	if literal == "-0" { // Python reads it as an integer, which has no sign at zero
		f = 0
	}
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(f, 'e', -1, 64), err
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text, err
}

// pythonNumber writes a number as Python does after reading it from JSON, where integers stay exact.
func pythonNumber(literal string) (string, error) {
	switch {
	case strings.ContainsAny(literal, ".eE"):
		return pythonFloat(literal)
	case literal == "-0":
		return "0", nil
	}
	return literal, nil
}
