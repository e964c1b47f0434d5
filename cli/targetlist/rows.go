package targetlist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

// noDelimiter reads each line as one cell, which may be quoted.
const noDelimiter = '\x1f'

var (
	trailingComment = regexp.MustCompile(` (#|// ).*`)
	// listMarker is a bullet, a number or a letter, and a task list's box.
	listMarker = regexp.MustCompile(`^(?:[-*+•◦‣·–—>] |•|\(?\d{1,6}[.):] |\d{1,6}\)|\[\d{1,6}\] |[a-zA-Z][.)] |\[[ xX]\] )+ ?`)
	// labelEnd parts an address from a label before it, or a remark after it.
	labelEnd = regexp.MustCompile(`:\*{0,2} |： ?| (?:[-–—=→]|[-=]>) | \(|\)$`)
	// tableRule is the line under the header of a Markdown table.
	tableRule = regexp.MustCompile(`^:?-{3,}:?$`)
)

type row struct {
	line  int
	cells []string
	// addresses holds the indexes of the cells that are domains or URLs.
	addresses []int
	// isLabelled is set where the address was picked from other words.
	isLabelled bool
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func (r row) hasAddress() bool { return len(r.addresses) > 0 }

func (r row) hasBareAddress() bool { return r.hasAddress() && !r.isLabelled }

func (r row) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" })
}

// table is the text split by one delimiter, without blank lines and comments.
type table struct {
	rows []row
	// withAddress counts the rows that hold an address, and split the rows that have several cells.
	withAddress, split int
	fault              error
}

// bestTable picks the delimiter that finds an address in most rows. A URL can hold a comma or a
// semicolon, so one that finds no more than whole lines do must also split most of the rows.
func bestTable(text string) table {
	best := splitBy(text, noDelimiter)
	for _, delimiter := range "\t;,|" {
		if !strings.ContainsRune(text, delimiter) {
			continue
		}
		t := splitBy(text, delimiter)
		winsTie := t.withAddress == best.withAddress && t.split > best.split && 2*t.split > t.withAddress
		if winsTie || t.withAddress > best.withAddress {
			best = t
		}
	}
	return best
}

func splitBy(text string, delimiter rune) table {
	var t table
	lines := strings.Split(text, "\n")
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = delimiter
	reader.Comment = '#'
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = delimiter != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return t
		}
		failure, failed := errors.AsType[*csv.ParseError](err)
		switch {
		case !failed:
			line, _ := reader.FieldPos(0)
			t.add(line, cells)
		case failure.StartLine == failure.Line:
			// The reader's own LazyQuotes would let a stray quote swallow the lines after it.
			t.add(failure.Line, strings.Split(strings.ReplaceAll(lines[failure.Line-1], `"`, ""), string(delimiter)))
		case t.fault == nil:
			t.fault = fmt.Errorf("line %d opens a quote that is not closed: close it, or remove it", failure.StartLine)
		}
	}
}

func (t *table) add(line int, cells []string) {
	if len(cells) == 0 || isComment(cells[0]) {
		return
	}
	r := row{line: line}
	for i, cell := range cells {
		cell = card.Plain(cell)
		bare := listMarker.ReplaceAllString(trailingComment.ReplaceAllString(cell, ""), "")
		address, found := addressIn(bare)
		if !found && len(cells) == 1 {
			address, found = labelledAddressIn(bare)
			r.isLabelled = found
		}
		if !found {
			r.cells = append(r.cells, cell)
			continue
		}
		r.cells = append(r.cells, address)
		r.addresses = append(r.addresses, i)
		if i == 0 && trailingComment.MatchString(cell) {
			break // the other cells are the rest of the comment
		}
	}
	if filled := r.filled(); len(filled) == 0 || tableRule.MatchString(filled[0]) && !r.hasAddress() {
		return
	}
	t.rows = append(t.rows, r)
	if r.hasAddress() {
		t.withAddress++
	}
	if len(r.cells) > 1 {
		t.split++
	}
}

// addressIn returns the address that a text consists of, without its markup.
func addressIn(text string) (string, bool) {
	address := strings.Trim(card.UnwrapLink(strings.Trim(text, " *")), `'<>“”‘’`)
	_, err := parseAddress(address)
	return address, err == nil
}

// labelledAddressIn reads "Beta: beta.com" and "beta.com (new)". It does not choose between two addresses.
func labelledAddressIn(text string) (string, bool) {
	var addresses []string
	for _, part := range labelEnd.Split(text, -1) {
		address, found := addressIn(part)
		if !found {
			address, found = addressIn(part + ")") // the end of a Markdown link
		}
		if found {
			addresses = append(addresses, address)
		} else if mentionsAddress(part) {
			return "", false
		}
	}
	if len(addresses) != 1 {
		return "", false
	}
	return addresses[0], true
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "// ")
}
