package verify

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// sdkPayloads returns the distinct payloads that the current SDKs compute when they verify a card.
// JS and Python parse the card into their own types first, which changes some names and values.
func sdkPayloads(content *jsontree.Value) ([]*payload, error) {
	type reading struct {
		form    form
		content *jsontree.Value
	}
	parsed := asParsed(content, cardV1)
	readings := []reading{{formRaw, content}, {formV1JCS, parsed}, {formV1Py.withNumbers(pythonFloat), parsed}}
	if content.Get("url") != nil { // Python 0.3 reads no card without one
		readings = append(readings, reading{formV03Py.withNumbers(pythonNumber), asParsed(content, cardV03)})
	}
	var distinct []*payload
	for _, r := range readings {
		p, err := r.form.build(r.content)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(distinct, p.equal) {
			distinct = append(distinct, p)
		}
	}
	return distinct, nil
}

func (f form) withNumbers(number func(string) (string, error)) form {
	f.dialect.number = number
	return f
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
