// Package terminal writes text for people. Whatever it is given is cleared of the characters
// that could move the cursor or hide text, so callers can pass publishers' words as they are.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/agentdex-project/agentdex/card"
)

// Style is how text stands out on a terminal.
type Style string

// The styles, as ANSI graphic renditions.
const (
	Normal Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "1;31"
	Green  Style = "1;32"
	Yellow Style = "1;33"
	Blue   Style = "1;34"
)

const (
	labelWidth   = 16
	widestProse  = 110
	narrowest    = 20
	defaultWidth = 80
)

// Printer writes to one stream. After a failed write it writes no more.
type Printer struct {
	out io.Writer
	// width is the terminal's, and 0 for any other stream, whose lines are never wrapped or cut.
	width  int
	colour bool
	err    error
}

// New returns a Printer, which uses colour only on a terminal and only without NO_COLOR.
func New(out io.Writer) *Printer {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return &Printer{out: out}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		width = defaultWidth
	}
	return onTerminal(out, width)
}

func onTerminal(out io.Writer, width int) *Printer {
	return &Printer{out: out, width: width, colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// IsTerminal reports whether the stream is a terminal.
func (p *Printer) IsTerminal() bool { return p.width > 0 }

// Err returns the first failure to write.
func (p *Printer) Err() error { return p.err }

// Blank writes an empty line.
func (p *Printer) Blank() { p.write("") }

// Linef writes one line. It is not wrapped, so a command in it can be copied.
func (p *Printer) Linef(format string, args ...any) { p.Styledf(Normal, format, args...) }

// Styledf is Linef in a style.
func (p *Printer) Styledf(style Style, format string, args ...any) {
	p.write(p.paint(style, card.Plain(fmt.Sprintf(format, args...))))
}

// Heading starts a section.
func (p *Printer) Heading(style Style, text string) {
	p.Blank()
	p.Styledf(style, "%s", text)
}

// Paragraph writes indented text, wrapped between words.
func (p *Printer) Paragraph(indent int, style Style, text string) {
	for _, line := range p.wrap(text, indent) {
		p.write(strings.Repeat(" ", indent) + p.paint(style, line))
	}
}

// Field writes a label, and beside it each value that is not empty, one under the other.
func (p *Printer) Field(label string, values ...string) {
	margin := "  " + p.paint(Faint, pad(card.Plain(label), labelWidth-1)) + " "
	for _, value := range values {
		for _, line := range p.wrap(value, 2+labelWidth) {
			p.write(margin + line)
			margin = strings.Repeat(" ", 2+labelWidth)
		}
	}
}

func (p *Printer) wrap(text string, indent int) []string {
	if text = card.Plain(text); text == "" {
		return nil
	}
	if !p.IsTerminal() {
		return []string{text}
	}
	room := max(min(p.width, widestProse)-indent, narrowest)
	var lines []string
	var start, end, used int
	for word := range strings.SplitAfterSeq(text, " ") {
		width := uniseg.StringWidth(word)
		if used > 0 && used+width > room {
			lines = append(lines, text[start:end-1])
			start = end
			used = 0
		}
		end += len(word)
		used += width
	}
	return append(lines, text[start:])
}

func (p *Printer) paint(style Style, text string) string {
	if !p.colour || style == Normal {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

func (p *Printer) write(line string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.out, line+"\n")
	}
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-uniseg.StringWidth(text), 0))
}
