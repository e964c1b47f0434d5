package targetlist

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

const mostColumnsNamed = 8

var addressTitle = regexp.MustCompile(`^(agent-?)?(domain|host|url|card|card-?url|target)(-?name)?s?$`)

func isAddressTitle(cell string) bool { return addressTitle.MatchString(card.NormalizeTag(cell)) }

// heading returns the header, which may be empty, and the index at which the entries start. first is that of the first address.
// Only above a header that is sure can a line such as "Source: acme.com" pass for a title.
func (t table) heading(first int, wanted string) (header row, body int, isSure bool) {
	named := slices.IndexFunc(t.rows, func(r row) bool { return r.hasBareAddress() || slices.ContainsFunc(r.cells, isAddressTitle) })
	isNamed := named >= 0 && !t.rows[named].hasAddress()
	if isNamed {
		first = max(first, named+1)
	}
	i := findHeader(t.rows[:first], wanted)
	if i < 0 {
		return row{}, first, false
	}
	return t.rows[i], i + 1, isNamed || len(t.rows[first].cells) > 1
}

// findHeader returns the index of the row that names the columns, or -1, among the rows before any address.
func findHeader(leading []row, wanted string) int {
	namesColumn := func(cell string) bool { return isAddressTitle(cell) || wanted != "" && sameTitle(cell, wanted) }
	header := -1
	widest := 1
	named := false
	for i, r := range leading {
		width := len(r.filled())
		names := slices.ContainsFunc(r.cells, namesColumn)
		isWider := names == named && width > widest
		if isWider || names && !named {
			header = i
			widest = width
			named = names
		}
	}
	return header
}

func sameTitle(a, b string) bool { return card.NormalizeTag(a) == card.NormalizeTag(b) }

// chooseColumn returns the index of the column to read. It does not guess between two that hold addresses.
func chooseColumn(header row, rows []row, wanted string) (int, error) {
	examples := map[int]string{}
	width := len(header.cells)
	var candidates []int
	for _, r := range rows {
		width = max(width, len(r.cells))
		for _, column := range r.addresses {
			if examples[column] == "" {
				examples[column] = r.cells[column]
				candidates = append(candidates, column)
			}
		}
	}
	slices.Sort(candidates)
	var choices []string
	for _, column := range candidates[:min(len(candidates), mostColumnsNamed)] {
		choices = append(choices, columnName(header, column)+" has "+excerpt(examples[column]))
	}
	found := strings.Join(choices, "; ")

	if wanted != "" {
		titled := titledColumns(header, func(title string) bool { return sameTitle(title, wanted) })
		if number, err := strconv.Atoi(wanted); err == nil && 1 <= number && number <= width {
			return number - 1, nil
		}
		if len(titled) != 1 {
			return 0, fmt.Errorf("--column %q names no single column: give a title or a number from 1 to %d (%s)", wanted, width, found)
		}
		return titled[0], nil
	}
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	titled := slices.DeleteFunc(titledColumns(header, isAddressTitle), func(column int) bool { return examples[column] == "" })
	if len(titled) != 1 {
		return 0, fmt.Errorf("more than one column holds domains or URLs (%s): choose one with --column, by its title or its number", found)
	}
	return titled[0], nil
}

func titledColumns(header row, matches func(title string) bool) []int {
	var columns []int
	for column, title := range header.cells {
		if matches(title) {
			columns = append(columns, column)
		}
	}
	return columns
}

func columnName(header row, column int) string {
	name := "column " + strconv.Itoa(column+1)
	if title := header.cell(column); title != "" {
		name += ", " + excerpt(title) + ","
	}
	return name
}
