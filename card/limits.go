package card

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// Limits on one card. Those on tags, modes and extensions bound what it adds to the indexes and the feed.
const (
	MaxBytes      = 1 << 20
	MaxValues     = 50_000
	MaxSkills     = 1000
	MaxSignatures = 16
	MaxTags       = 2000
	MaxModes      = 200
	MaxExtensions = 200
	// MaxAuthValues is for its security schemes and requirements together. Each reads as many times its text.
	MaxAuthValues = 10_000
	// MaxWordBytes is for all of its tags, and for all of its modes. Folding them can make them ten times as long.
	MaxWordBytes = 256 << 10
)

// checkValueCount runs before a tree is built, as a tree of tiny values is forty times their text.
func checkValueCount(body []byte) *Refusal {
	const leastValueBytes = len("0,")
	if len(body) < MaxValues*leastValueBytes {
		return nil
	}
	text := bytes.NewBuffer(bytes.TrimPrefix(body, []byte("\ufeff")))
	decoder := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	values := 0
	for values <= MaxValues {
		token, err := decoder.ReadToken()
		if err != nil || decoder.StackDepth() > jsontree.MaxDepth {
			break // the text has ended, or has a fault that parsing explains
		}
		if beginsValue(decoder, token) {
			values++
		}
	}
	if values <= MaxValues {
		return nil
	}
	return refuse(codeTooManyValues, "", "The document has more than the limit of 50,000 JSON values.")
}

// beginsValue tells the token that was just read from a member's name and a closing bracket.
func beginsValue(decoder *jsontext.Decoder, token jsontext.Token) bool {
	switch token.Kind() {
	case '}', ']':
		return false
	case '"':
		container, length := decoder.StackIndex(decoder.StackDepth())
		return container != '{' || length%2 == 0
	}
	return true
}

// checkCounts looks at every spelling and place, since a signature decides which one is read.
func checkCounts(root *jsontree.Value) *Refusal {
	top := []*jsontree.Value{root}
	skills := membersNamed(append(membersNamed(top, "capabilities"), root), "skills")
	if count := largest(skills); count > MaxSkills {
		return refuse(codeTooManySkills, "/skills", "The card has %d skills, and the limit is 1,000.", count)
	}
	if count := largest(membersNamed(top, "signatures")); count > MaxSignatures {
		return refuse(codeTooManySignatures, "/signatures", "The card has %d signatures, and the limit is %d.", count, MaxSignatures)
	}
	return nil
}

// checkLists limits what clients can filter by, and how they authenticate.
func checkLists(root *jsontree.Value) *Refusal {
	owners := append(membersNamed([]*jsontree.Value{root}, "capabilities", "interface"), root)
	if count := largest(membersNamed(owners, "extensions")); count > MaxExtensions {
		return refuse(codeTooManyValues, "/capabilities/extensions", "The card has %d extensions, and the limit is %d.", count, MaxExtensions)
	}
	for _, skills := range membersNamed(owners, "skills") {
		owners = append(append(owners, skills), skills.Items...)
		for _, member := range skills.Members {
			owners = append(owners, member.Value)
		}
	}
	if countValues(membersNamed(owners, "securitySchemes", "securityRequirements", "security", "authentication", "auth")...) > MaxAuthValues {
		return refuse(codeTooManyValues, "", "The card's security schemes and requirements have more than the limit of 10,000 values.")
	}
	if refusal := checkWords("tags", membersNamed(owners, "tags"), MaxTags); refusal != nil {
		return refusal
	}
	modes := membersNamed(owners, "inputModes", "outputModes", "defaultInputModes", "defaultOutputModes")
	return checkWords("modes", modes, MaxModes)
}

// countValues takes each comma in a string for a value too, as scopes can be written so.
func countValues(values ...*jsontree.Value) (count int) {
	for _, value := range values {
		count += 1 + strings.Count(value.Text, ",") + countValues(value.Items...)
		for _, member := range value.Members {
			count += countValues(member.Value)
		}
	}
	return count
}

// checkWords counts the words of lists, which may also be written as strings with commas.
func checkWords(what string, lists []*jsontree.Value, limit int) *Refusal {
	different := map[string]bool{}
	var written, length int
	for _, list := range lists {
		for _, word := range wordsOf(list) {
			different[word] = true
			written++
			length += len(word)
		}
		if len(different) > limit {
			return refuse(codeTooManyValues, "", "The card has more than the limit of %d different %s.", limit, what)
		}
		if length > MaxWordBytes {
			return refuse(codeTooManyValues, "", "The card's %s come to more than the limit of 256 KiB.", what)
		}
		if written > MaxValues {
			return refuse(codeTooManyValues, "", "The card repeats its %s past the limit of 50,000 values.", what)
		}
	}
	return nil
}

func wordsOf(list *jsontree.Value) []string {
	if list.Is(jsontree.String) {
		return strings.SplitN(list.Text, ",", MaxValues+1)
	}
	items := list.Items
	if !list.Is(jsontree.Array) {
		items = []*jsontree.Value{list}
	}
	words := make([]string, len(items))
	for i, item := range items {
		if words[i] = item.Text; size(item) > 0 {
			words[i] = string(encode(item))
		}
	}
	return words
}

// membersNamed returns the members of some objects that have one of the names, in any spelling.
func membersNamed(objects []*jsontree.Value, names ...string) (values []*jsontree.Value) {
	for _, object := range objects {
		for _, member := range object.Members {
			if indexOfName(names, member.Name) >= 0 {
				values = append(values, member.Value)
			}
		}
	}
	return values
}

func largest(lists []*jsontree.Value) (count int) {
	for _, list := range lists {
		count = max(count, size(list))
	}
	return count
}
