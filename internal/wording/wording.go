// Package wording holds the words that the pages and the commands share, so that both say the same.
// All that it returns is plain text, which may hold a publisher's.
package wording

import (
	"strconv"
	"strings"
)

// Number groups the digits of a count in threes.
func Number(count int) string {
	digits := strconv.Itoa(count)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes a number with its noun, whose plural must end in a plain s.
func Count(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return Number(count) + " " + noun + "s"
}

// Sentence makes one of an error's message. A first word that is a host or a parameter keeps its case.
func Sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		text = capitalize(text)
	}
	if text != "" && !strings.HasSuffix(text, ".") {
		text += "."
	}
	return text
}

func capitalize(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// Labelled puts a label before a value, and is empty without one.
func Labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + value
}

// SplitList reads names that commas separate, as people type tags and groups.
func SplitList(text string) (names []string) {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
