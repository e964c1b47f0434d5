package card

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// Document is a body that is an agent card and is within the limits.
type Document struct {
	jsontree.Tree
}

// Refusal says why a body cannot be read as a card. It never quotes the body.
type Refusal struct {
	Finding
}

// Error returns the cause and the remedy.
func (r *Refusal) Error() string { return r.Message + " " + r.Remedy }

func refuse(code code, pointer, format string, args ...any) *Refusal {
	return &Refusal{code.at(pointer, fmt.Sprintf(format, args...))}
}

// Parse accepts any generation of card. Its error is a *Refusal.
func Parse(body []byte) (*Document, error) {
	if len(body) > MaxBytes {
		return nil, refuse(codeTooLarge, "", "The document is larger than the limit of 1 MiB (%d bytes).", MaxBytes)
	}
	if refusal := checkValueCount(body); refusal != nil {
		return nil, refusal
	}
	document, err := ParseStored(body)
	if err != nil {
		return nil, err
	}
	if refusal := checkLists(document.Root); refusal != nil {
		return nil, refusal
	}
	return document, nil
}

// ParseStored is Parse for a card that was let in before, and may be past today's limits on values.
func ParseStored(body []byte) (*Document, error) {
	tree, err := jsontree.Parse(body)
	if err != nil {
		return nil, ExplainSyntax(body, err)
	}
	if refusal := checkIsCard(tree.Root); refusal != nil {
		return nil, refusal
	}
	if refusal := checkCounts(tree.Root); refusal != nil {
		return nil, refusal
	}
	return &Document{tree}, nil
}

// ExplainSyntax says why jsontree.Parse refused a body with err.
func ExplainSyntax(body []byte, err error) *Refusal {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	text := bytes.TrimSpace(body)
	switch {
	case len(text) == 0:
		return refuse(codeEmpty, "", "The document is empty.")
	case errors.Is(err, jsontree.ErrTooDeep):
		return refuse(codeTooDeep, "", "The document is nested deeper than the limit of %d levels.", jsontree.MaxDepth)
	case text[0] == '<':
		return refuse(codeHTMLPage, "", "The document is an HTML page or other markup, not JSON.")
	case isUTF16(body):
		return refuse(codeNotUTF8, "", "The document is encoded as UTF-16, and JSON must be UTF-8.")
	}
	offset := len(body)
	cause := "the text ends too soon"
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		// The outer error names the members on the way, which are the publisher's text.
		offset = min(int(syntax.ByteOffset), offset)
		cause = Plain(syntax.Err.Error())
	}
	before := body[:offset]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return refuse(codeNotJSON, "", "The document is not JSON: at line %d, column %d, %s.", line, column, cause)
}

func isUTF16(body []byte) bool {
	if len(body) < 2 {
		return false
	}
	start := string(body[:2])
	return start == "\xff\xfe" || start == "\xfe\xff" || start == "{\x00" || start == "\x00{"
}

func checkIsCard(root *jsontree.Value) *Refusal {
	const prefix = "The document is not an A2A agent card: "
	if !root.Is(jsontree.Object) {
		return refuse(codeNotACard, "", prefix+"it is %s, not a JSON object.", root.Kind)
	}
	if !valueOf(root, "name").Is(jsontree.String) {
		return refuse(codeNotACard, "", prefix+`it has no "name" that is a string.`)
	}
	isCard := valueOf(root, "skills").Is(jsontree.Array) ||
		valueOf(valueOf(root, "capabilities"), "streaming") != nil ||
		slices.ContainsFunc([]string{"supportedInterfaces", "protocolVersion", "defaultInputModes", "defaultOutputModes"},
			func(marker string) bool { return valueOf(root, marker) != nil })
	if !isCard {
		return refuse(codeNotACard, "", prefix+`it has no "skills" array, and none of "supportedInterfaces", `+
			`"protocolVersion", "defaultInputModes", "defaultOutputModes" and "capabilities.streaming".`)
	}
	return nil
}

func size(v *jsontree.Value) int { return len(v.Items) + len(v.Members) }

// ContentHash is the SHA-256, in hex, of what the card says apart from its signatures.
// Key order, white space and escapes do not change it.
func (d *Document) ContentHash() string {
	content := inNameOrder(d.Root)
	content.Members = slices.DeleteFunc(content.Members, isSignatures)
	return Hash(content.AppendJSON(make([]byte, 0, 2048)))
}

// Hash names a card's bytes: their SHA-256, in hex.
func Hash(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// inNameOrder returns a copy of v in which the members of every object are sorted.
func inNameOrder(v *jsontree.Value) *jsontree.Value {
	sorted := new(jsontree.Value)
	copyInNameOrder(sorted, v)
	return sorted
}

func copyInNameOrder(to, from *jsontree.Value) {
	*to = jsontree.Value{Kind: from.Kind, Text: from.Text, Items: slices.Clone(from.Items), Members: slices.Clone(from.Members)}
	children := make([]jsontree.Value, size(from))
	for i, item := range from.Items {
		to.Items[i] = &children[i]
		copyInNameOrder(&children[i], item)
	}
	for i, member := range from.Members {
		to.Members[i].Value = &children[i]
		copyInNameOrder(&children[i], member.Value)
	}
	slices.SortStableFunc(to.Members, func(a, b jsontree.Member) int { return strings.Compare(a.Name, b.Name) })
}
