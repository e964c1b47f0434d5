// Package targetlist reads a list of domains and card URLs as people keep one: one a line, or in
// a column of a CSV file. It accounts for every line that is not blank.
package targetlist

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentdex-project/agentdex/card"
)

// MaxBytes is the size of the largest list.
const MaxBytes = 16 << 20

// Entry is a line that asks for a registration.
type Entry struct {
	Line int
	// Address is the domain or URL as written. It is empty where Fault says why the line has none.
	Address string
	Fault   error
}

// Skipped is a line that asks for nothing, or for nothing new.
type Skipped struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// List is what a file holds.
type List struct {
	Entries  []Entry
	Skipped  []Skipped
	Comments int
	// Column counts from 1, and is 0 for a file that has no columns.
	Column int

	firstLines map[identity]int
}

// identity tells a domain from its card's URL, as only the domain's registration reads its ARD manifest.
type identity struct {
	card     string
	isDomain bool
}

// Parse reads a list in UTF-8, or in UTF-16 with a byte order mark. column is a title, a number from 1, or "".
func Parse(data []byte, column string) (List, error) {
	text, err := decode(data)
	if err != nil {
		return List{}, err
	}
	t := bestTable(text)
	first := slices.IndexFunc(t.rows, row.hasAddress)
	switch {
	case t.fault != nil:
		return List{}, t.fault
	case first < 0:
		return List{}, errors.New("no line holds a domain or a URL: write one a line, such as acme.com, or in a column of a CSV file")
	}
	header, body, isHeaderSure := t.heading(first, column)
	chosen, err := chooseColumn(header, t.rows, column)
	if err != nil {
		return List{}, err
	}
	var list List
	if t.split > 0 {
		list.Column = chosen + 1
	}
	for line := range strings.Lines(text) {
		if isComment(line) {
			list.Comments++
		}
	}
	for i, r := range t.rows {
		switch cell := r.cell(chosen); {
		case i < body && !isHeaderSure && isSentenceWithAddress(r):
			list.Entries = append(list.Entries, Entry{Line: r.line, Fault: fmt.Errorf(
				"%s has an address among other words: give one domain or URL a line, or start a title with #", excerpt(strings.Join(r.filled(), ", ")))})
		case slices.Equal(r.cells, header.cells):
			list.skip(r, "the header")
		case i < body && (r.isLabelled || !isMistypedAddress(cell)):
			list.skip(r, "a title")
		case cell == "" && !r.hasAddress():
			list.skip(r, "no address")
		case cell == "":
			list.Entries = append(list.Entries, Entry{Line: r.line, Fault: fmt.Errorf("column %d is empty: put the domain or URL there", chosen+1)})
		default:
			list.add(r.line, cell)
		}
	}
	return list, nil
}

// Of makes a list of addresses, each on a line of its own.
func Of(addresses []string) List {
	var list List
	for i, address := range addresses {
		list.add(i+1, card.UnwrapLink(address))
	}
	return list
}

func decode(data []byte) (string, error) {
	if len(data) > MaxBytes {
		return "", errors.New("the list is larger than the limit of 16 MiB: split it")
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	switch before, _, hasNUL := strings.Cut(text, "\x00"); {
	case err != nil:
		return "", err
	case hasNUL:
		return "", fmt.Errorf("line %d has a NUL byte, so this is not a text file: save the list as CSV or as plain text, in UTF-8", 1+strings.Count(before, "\n"))
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return "", errors.New("this is JSON, not a list of domains: a card is registered by the domain or the URL that serves it")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

func (l *List) skip(r row, what string) {
	l.Skipped = append(l.Skipped, Skipped{Line: r.line, Reason: what + ": " + excerpt(strings.Join(r.filled(), ", "))})
}

func (l *List) add(line int, address string) {
	target, err := parseAddress(address)
	if err == nil {
		target, err = card.ParseTarget(address)
	}
	if err != nil {
		l.Entries = append(l.Entries, Entry{Line: line, Fault: err})
		return
	}
	key := identity{target.Identity(), target.IsDomain}
	if earlier, repeated := l.firstLines[key]; repeated {
		l.Skipped = append(l.Skipped, Skipped{Line: line, Reason: fmt.Sprintf("a repeat of line %d: %s", earlier, excerpt(address))})
		return
	}
	if l.firstLines == nil {
		l.firstLines = map[identity]int{}
	}
	l.firstLines[key] = line
	l.Entries = append(l.Entries, Entry{Line: line, Address: address})
}

// parseAddress is stricter than card.ParseTarget, to which any word is a host. It passes an address
// with a secret, so that its line is refused by name and not taken for a title.
func parseAddress(text string) (card.Target, error) {
	target, err := card.ParseStoredTarget(text)
	switch {
	case strings.ContainsRune(text, utf8.RuneError):
		return target, errors.New("the address is not UTF-8: save the list as UTF-8")
	case err != nil:
		return target, err
	case strings.Contains(text, " "):
		return target, fmt.Errorf("%s has a space in it: give one domain or URL a line", excerpt(text))
	case !strings.Contains(text, "://") && !strings.ContainsAny(target.URL.Host, ".:") && target.Host != "localhost":
		return target, fmt.Errorf("%s is not a domain or a URL: give one such as acme.com, or start a host without dots with https://", excerpt(text))
	}
	return target, nil
}

// isMistypedAddress keeps a bad first entry from passing for a title.
func isMistypedAddress(cell string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(cell, " .", "."), " ")
	return strings.Contains(strings.TrimRight(first, "."), ".") || strings.Contains(first, "://")
}

// addressLike is a URL, or a word with a dot that is no mail address, number or abbreviation.
var addressLike = regexp.MustCompile(`://|(?:^|[\s(<\[:=,;])(?:[\pL\pN-]+\.)+\pL{2,}|\b\d{1,3}(?:\.\d{1,3}){3}\b`)

func isSentenceWithAddress(r row) bool {
	text := strings.Join(r.filled(), " ")
	return strings.Contains(text, " ") && mentionsAddress(text)
}

func mentionsAddress(text string) bool { return addressLike.MatchString(text) }

func excerpt(text string) string {
	if card.HoldsSecret(text) {
		return "(text with a credential)"
	}
	return `"` + card.Cut(text, 60) + `"`
}
