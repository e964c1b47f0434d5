package card

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// Bounds on what a reading keeps beside its Card.
const (
	maxExtras       = 200
	maxExtrasBytes  = 24 << 10
	maxExtraRunes   = 200
	maxPathBytes    = 300
	maxKeyRunes     = 100
	maxRespellings  = 50
	foldedExtraPath = "(other members)"
)

// Extra is a value that the Card does not hold: a scalar, a list of scalars or an empty object.
type Extra struct {
	// Path is as in a diff, whatever the order of skills: skills[tides].pricing.amount.
	Path string
	// Value is cut, and its secrets are masked.
	Value string
	// Hash is of the whole value.
	Hash string
	// Transient is set for what is plainly a timestamp, a nonce or the like, whose change means nothing.
	Transient bool
}

// MarshalJSON writes the fields as a list, without a hash that the value gives. Real cards have dozens of extras.
func (e Extra) MarshalJSON() ([]byte, error) {
	fields := []string{e.Path, e.Value}
	if e.Transient {
		fields = append(fields, e.Hash, "transient")
	} else if e.Hash != shortHash([]byte(e.Value)) {
		fields = append(fields, e.Hash)
	}
	return json.Marshal(fields)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Extra) UnmarshalJSON(data []byte) error {
	var fields [4]string
	if err := json.Unmarshal(data, &fields); err != nil {
		return fmt.Errorf("read an extra: %w", err)
	}
	*e = Extra{Path: fields[0], Value: fields[1], Hash: fields[2], Transient: fields[3] != ""}
	if e.Hash == "" {
		e.Hash = shortHash([]byte(e.Value))
	}
	return nil
}

// Respelling is a value that the Card holds in a normal form.
type Respelling struct {
	Path    string `json:"path"`
	Written string `json:"written"`
	Read    string `json:"read"`
}

// shortHash is the first half of a SHA-256, as a reading stores many.
func shortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return base64.RawURLEncoding.EncodeToString(sum[:sha256.Size/2])
}

func appendName(path []byte, name string) []byte {
	if name == "" || strings.ContainsAny(name, `.[("#`) {
		return appendKey(path, strconv.Quote(name))
	}
	if len(path) > 0 {
		path = append(path, '.')
	}
	return append(path, shortKey(name)...)
}

func appendKey(path []byte, key string) []byte {
	return append(append(append(path, '['), shortKey(key)...), ']')
}

// shortKey cuts a long name, and keeps it apart from others that start alike.
func shortKey(key string) string {
	if short := Cut(key, maxKeyRunes); short != key {
		return short + shortHash([]byte(key))
	}
	return key
}

// appendLeaves adds the leaves of a value. Only those under the name of a member can be transient.
func appendLeaves(leaves []Extra, path []byte, name string, v *jsontree.Value) []Extra {
	isNested := len(v.Members) > 0 || slices.ContainsFunc(v.Items, func(item *jsontree.Value) bool { return size(item) > 0 })
	if !isNested || len(path) > maxPathBytes {
		whole := encode(v)
		// A string needs its quotes only to tell it from a value of another type.
		if v.Str() != "" && !json.Valid([]byte(v.Text)) {
			whole = []byte(v.Text)
		}
		leaf := Extra{Path: string(path), Value: Cut(string(whole), maxExtraRunes), Hash: shortHash(whole)}
		leaf.Transient = name != "" && isTransient(leaf.Path, name, v)
		return append(leaves, leaf)
	}
	for i, item := range v.Items {
		leaves = appendLeaves(leaves, appendKey(path, strconv.Itoa(i)), name, item)
	}
	for _, member := range v.Members {
		if name != "" {
			name = cmp.Or(member.Name, name)
		}
		leaves = appendLeaves(leaves, appendName(path, member.Name), name, member.Value)
	}
	return leaves
}

// bounded sorts extras by path, numbers those that share one, and folds those past the bounds into one.
func bounded(extras []Extra) []Extra {
	slices.SortStableFunc(extras, func(a, b Extra) int { return cmp.Compare(a.Path, b.Path) })
	var paths numbering
	bytesLeft := maxExtrasBytes
	for i := range extras {
		if i == maxExtras || bytesLeft <= 0 {
			return append(extras[:i:i], folded(extras[i:]))
		}
		extra := &extras[i]
		extra.Path = paths.next(extra.Path)
		// Where the bound falls must not depend on a value that keeps changing.
		bytesLeft -= encodedSize(extra.Path)
		if !extra.Transient {
			bytesLeft -= encodedSize(extra.Value)
		}
	}
	return extras
}

func folded(extras []Extra) Extra {
	var text []byte
	count := 0
	for _, extra := range extras {
		if !extra.Transient {
			text = append(append(text, extra.Path...), extra.Hash...)
			count++
		}
	}
	return Extra{Path: foldedExtraPath, Value: fmt.Sprintf("%d values", count), Hash: shortHash(text)}
}

// numbering tells equal names apart: a, a#2, a#3.
type numbering map[string]int

func (n *numbering) next(name string) string {
	if *n == nil {
		*n = numbering{}
	}
	(*n)[name]++
	if count := (*n)[name]; count > 1 {
		return name + "#" + strconv.Itoa(count)
	}
	return name
}
