package oidc

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agentdex-project/agentdex/auth"
)

// everyone is the group of all whom the issuer knows.
const everyone = "*"

var (
	// part is the text up to a comma that no backslash escapes.
	part = regexp.MustCompile(`(?s)(?:\\.?|[^,\\])+`)
	// ldapPart is one step of a distinguished name, such as OU=Groups.
	ldapPart = regexp.MustCompile(`(?i)^ *(cn|ou|dc|o|c|l|st|street|uid)=`)
)

// ParseRoles reads lists of GROUP=ROLE that commas separate. A group's name may hold commas and equals signs:
// an entry goes on until it ends in a role.
func ParseRoles(lists []string) (map[string]auth.Role, error) {
	roles := map[string]auth.Role{}
	for _, list := range lists {
		for parts := part.FindAllString(list, -1); len(parts) > 0; {
			length := entryLength(parts)
			entry := strings.Join(parts[:length], ",")
			parts = parts[length:]
			split := strings.LastIndex(entry, "=")
			if split < 1 {
				return nil, fmt.Errorf("%q must be GROUP=ROLE", entry)
			}
			role, err := auth.ParseRole(strings.TrimSpace(entry[split+1:]))
			if err != nil {
				return nil, fmt.Errorf("%q: %w", entry, err)
			}
			// The backslash of \, belongs to the name in LDAP, and elsewhere only marks the comma.
			group := strings.TrimSpace(entry[:split])
			roles[group] = role
			roles[strings.ReplaceAll(group, `\,`, ",")] = role
		}
	}
	return roles, nil
}

// entryLength returns how many parts make up the first entry.
func entryLength(parts []string) int {
	if length := ldapEntryLength(parts); length > 0 {
		return length
	}
	for i, text := range parts {
		if !endsInRole(text) {
			continue
		}
		// In "a=raeder,b=admin" the first is a mistyped entry, and no part of the second's name.
		isPlainEntry := strings.Count(text, "=") == 1
		if i > 0 && isPlainEntry && strings.Contains(parts[0], "=") && !ldapPart.MatchString(parts[0]) {
			return 1
		}
		return i + 1
	}
	return len(parts)
}

// ldapEntryLength keeps "CN=admin,OU=Groups=reader" whole, though its first part looks like an entry. It is 0 for other names.
func ldapEntryLength(parts []string) int {
	for i, text := range parts {
		if !ldapPart.MatchString(text) {
			break
		}
		if strings.Count(text, "=") > 1 && endsInRole(text) {
			return i + 1
		}
	}
	return 0
}

func endsInRole(text string) bool {
	split := strings.LastIndex(text, "=")
	_, err := auth.ParseRole(strings.TrimSpace(text[split+1:]))
	return split >= 0 && err == nil
}
