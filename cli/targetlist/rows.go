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
	bullet          = regexp.MustCompile(`^[-*•] `)
)

type row struct {
	line  int
	cells []string
	// addresses holds the indexes of the cells that are domains or URLs.
	addresses []int
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func (r row) hasAddress() bool { return len(r.addresses) > 0 }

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
	for _, delimiter := range "\t;," {
		if !strings.ContainsRune(text, delimiter) {
			continue
		}
		t := splitBy(text, delimiter)
		if t.withAddress > best.withAddress || t.withAddress == best.withAddress && t.split > best.split && 2*t.split > t.withAddress {
			best = t
		}
	}
	return best
}

func splitBy(text string, delimiter rune) table {
	var t table
	reader, lines := csv.NewReader(strings.NewReader(text)), strings.Split(text, "\n")
	reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, '#', -1, delimiter != '\t'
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
		bare := trailingComment.ReplaceAllString(cell, "")
		address := strings.Trim(bullet.ReplaceAllString(bare, ""), `'<>“”‘’`)
		if _, err := parseAddress(address); err != nil {
			r.cells = append(r.cells, cell)
			continue
		}
		r.cells, r.addresses = append(r.cells, address), append(r.addresses, i)
		if i == 0 && bare != cell {
			break // the other cells are the rest of the comment
		}
	}
	if len(r.filled()) == 0 {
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

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "// ")
}
