// Package jsontree holds a JSON document as it was served: members in order,
// numbers as written, and repeated names noticed rather than merged.
package jsontree

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = 64

// ErrTooDeep reports nesting past MaxDepth.
var ErrTooDeep = fmt.Errorf("nested more than %d levels deep", MaxDepth)

// Kind is a JSON type.
type Kind uint8

// The JSON types.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the type in a sentence, such as "an array".
func (k Kind) String() string {
	return [...]string{Null: "null", Bool: "a boolean", Number: "a number", String: "a string", Array: "an array", Object: "an object"}[k]
}

// Mark is a note that the owner of a tree keeps on a value. This package neither sets nor reads it.
type Mark uint8

// Value is one JSON value. Its methods accept a nil receiver, which stands for an absent value.
type Value struct {
	Kind Kind
	Mark Mark
	// Text is a string's content, or the literal of a number, a boolean or null.
	Text    string
	Items   []*Value
	Members []Member
}

// Member is one name and value of an object.
type Member struct {
	Name  string
	Value *Value
}

// Tree is a parsed document, with the ambiguities that let parsers disagree about it.
type Tree struct {
	Root *Value
	// Duplicate points at the first name that an object repeats, or is empty.
	Duplicate string
	// BadUnicode is set when invalid UTF-8 or a lone surrogate was read as U+FFFD.
	BadUnicode bool
}

// Parse reads exactly one JSON value, after an optional byte order mark.
func Parse(data []byte) (Tree, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var tree Tree
	root, err := parse(data)
	if err == nil {
		return Tree{Root: root}, nil
	}
	// The strict pass stops at the first fault, so each ambiguity is tolerated in turn to tell them apart.
	if tree.Root, err = parse(data, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return Tree{}, err
	}
	_, err = parse(data, jsontext.AllowDuplicateNames(true))
	tree.BadUnicode = err != nil
	_, err = parse(data, jsontext.AllowInvalidUTF8(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		tree.Duplicate = string(syntax.JSONPointer)
	}
	return tree, nil
}

// ParseSegment reads a base64url segment of a JWS or a JWT. Root is nil where it holds no JSON.
func ParseSegment(segment string) Tree {
	data, err := base64.RawURLEncoding.DecodeString(segment)
	if err != nil {
		return Tree{}
	}
	tree, _ := Parse(data)
	return tree
}

func parse(data []byte, options ...jsontext.Options) (*Value, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), options...)
	root, err := readValue(dec)
	if err != nil {
		return nil, err
	}
	end := dec.InputOffset()
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, &jsontext.SyntacticError{ByteOffset: end, Err: errors.New("more text follows the JSON value")}
	}
	return root, nil
}

func readValue(dec *jsontext.Decoder) (*Value, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	if dec.StackDepth() > MaxDepth {
		return nil, ErrTooDeep
	}
	switch token.Kind() {
	case '{':
		return readObject(dec)
	case '[':
		return readArray(dec)
	case '"':
		return &Value{Kind: String, Text: token.String()}, nil
	case '0':
		return &Value{Kind: Number, Text: token.String()}, nil
	case 't', 'f':
		return &Value{Kind: Bool, Text: token.String()}, nil
	default:
		return &Value{Kind: Null, Text: "null"}, nil
	}
}

func readObject(dec *jsontext.Decoder) (*Value, error) {
	object := &Value{Kind: Object}
	for {
		token, err := dec.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		member := Member{Name: token.String()}
		if member.Value, err = readValue(dec); err != nil {
			return nil, err
		}
		object.Members = append(object.Members, member)
	}
}

func readArray(dec *jsontext.Decoder) (*Value, error) {
	array := &Value{Kind: Array}
	for dec.PeekKind() != ']' {
		item, err := readValue(dec)
		if err != nil {
			return nil, err
		}
		array.Items = append(array.Items, item)
	}
	_, err := dec.ReadToken()
	return array, err
}

// Is reports whether v is present and of the given kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// Get returns the member with exactly this name, or nil.
func (v *Value) Get(name string) *Value {
	if v == nil {
		return nil
	}
	for _, member := range v.Members {
		if member.Name == name {
			return member.Value
		}
	}
	return nil
}

// Str returns a string's content, and "" for anything else.
func (v *Value) Str() string {
	if !v.Is(String) {
		return ""
	}
	return v.Text
}

// AppendJSON appends v as compact JSON, with members in order and numbers as written.
func (v *Value) AppendJSON(dst []byte) []byte {
	switch v.Kind {
	case String:
		return AppendQuoted(dst, v.Text)
	case Array:
		dst = append(dst, '[')
		for i, item := range v.Items {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = item.AppendJSON(dst)
		}
		return append(dst, ']')
	case Object:
		dst = append(dst, '{')
		for i, member := range v.Members {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = member.Value.AppendJSON(append(AppendQuoted(dst, member.Name), ':'))
		}
		return append(dst, '}')
	default:
		return append(dst, v.Text...)
	}
}

// AppendQuoted appends text as a JSON string, with the fewest escapes.
func AppendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // its only error is invalid UTF-8, which it writes as U+FFFD
	return dst
}

// Child returns the JSON pointer of a member of the object at parent.
func Child(parent, name string) string {
	return string(jsontext.Pointer(parent).AppendToken(name))
}

// Item returns the JSON pointer of an item of the array at parent.
func Item(parent string, index int) string { return parent + "/" + strconv.Itoa(index) }
