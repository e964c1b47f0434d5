package card

import (
	"slices"

	"github.com/agentdex-project/agentdex/card/jsontree"
)

// SameName compares two names without regard to ASCII case, underscores, hyphens and spaces.
func SameName(a, b string) bool {
	for {
		a, b = trimSeparators(a), trimSeparators(b)
		if a == "" || b == "" {
			return a == b
		}
		if lowerASCII(a[0]) != lowerASCII(b[0]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
}

// indexOfName returns the place among names of the one that text spells, or -1.
func indexOfName(names []string, text string) int {
	return slices.IndexFunc(names, func(name string) bool { return SameName(name, text) })
}

func trimSeparators(s string) string {
	for s != "" && (s[0] == '_' || s[0] == '-' || s[0] == ' ') {
		s = s[1:]
	}
	return s
}

func lowerASCII(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// valueOf returns a member that is not null, under its exact name or else under any spelling.
func valueOf(object *jsontree.Value, name string) *jsontree.Value {
	if object == nil {
		return nil
	}
	var best jsontree.Member
	for _, member := range object.Members {
		if member.Value.Kind == jsontree.Null || !SameName(member.Name, name) {
			continue
		}
		if member.Name == name {
			return member.Value
		}
		if best.Value == nil || member.Name < best.Name {
			best = member
		}
	}
	return best.Value
}

// spellings maps the ways in which publishers write a value to the one that is shown.
type spellings[T ~string] map[T][]string

func (s spellings[T]) find(text string) (T, bool) {
	for canonical, others := range s {
		if SameName(text, string(canonical)) || indexOfName(others, text) >= 0 {
			return canonical, true
		}
	}
	return "", false
}
