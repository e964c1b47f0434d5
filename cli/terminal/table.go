package terminal

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/agentdex-project/agentdex/card"
)

const gutter = "  "

// Column is one column of a table.
type Column struct {
	Title string
	// Limit is the most cells that the column takes; 0 is for values that are of no use when cut.
	Limit int
}

// Table writes rows under their titles. On a terminal, the columns with a limit shrink to fit it.
func (p *Printer) Table(columns []Column, rows [][]string) {
	titles := make([]string, len(columns))
	widths := make([]int, len(columns))
	for i, column := range columns {
		titles[i] = column.Title
		widths[i] = uniseg.StringWidth(column.Title)
		for _, row := range rows {
			widths[i] = max(widths[i], uniseg.StringWidth(card.Plain(row[i])))
		}
		if column.Limit > 0 {
			widths[i] = min(widths[i], column.Limit)
		}
	}
	if p.IsTerminal() {
		shrink(columns, widths, p.width)
	}
	p.write(p.paint(Bold, layOut(titles, widths)))
	for _, row := range rows {
		p.write(layOut(row, widths))
	}
}

func shrink(columns []Column, widths []int, room int) {
	const narrowestColumn = 10
	excess := len(gutter)*(len(widths)-1) - room
	for _, width := range widths {
		excess += width
	}
	for ; excess > 0; excess-- {
		widest := -1
		for i, column := range columns {
			canShrink := column.Limit > 0 && widths[i] > narrowestColumn
			if canShrink && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

func layOut(cells []string, widths []int) string {
	var line strings.Builder
	for i, cell := range cells {
		line.WriteString(pad(cut(card.Plain(cell), widths[i]), widths[i]) + gutter)
	}
	return strings.TrimRight(line.String(), " ")
}

// cut shortens text to a number of cells, between characters as people see them.
func cut(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	used := 0
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		if used += graphemes.Width(); used >= width {
			end, _ := graphemes.Positions()
			return text[:end] + "…"
		}
	}
	return text
}
