package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf16"

	"github.com/agentdex-project/agentdex/card"
)

// JSON writes a JSON document, indented.
func (p *Printer) JSON(document []byte) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, bare(document), "", "  "); err != nil {
		return fmt.Errorf("format JSON: %w", err)
	}
	p.write(escapeInvisible(indented.String()))
	return p.err
}

// JSONLine writes a JSON document on one line. Names, their order and numbers stay as they
// were written and strings keep their value, so a signature over the document still holds.
func (p *Printer) JSONLine(document []byte) error {
	var compact bytes.Buffer
	if err := json.Compact(&compact, bare(document)); err != nil {
		return fmt.Errorf("format JSON: %w", err)
	}
	p.write(escapeInvisible(compact.String()))
	return p.err
}

// Document writes JSON byte for byte, except to a terminal, where it is written as JSON does.
func (p *Printer) Document(document []byte) error {
	if p.IsTerminal() {
		return p.JSON(document)
	}
	if p.err == nil {
		_, p.err = p.out.Write(document)
	}
	return p.err
}

func bare(document []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(document, []byte("\uFEFF")))
}

// escapeInvisible relies on valid JSON having nothing but ASCII outside its strings.
func escapeInvisible(document string) string {
	escaped := make([]byte, 0, len(document))
	for _, r := range document {
		if character := string(r); r <= '~' || card.Plain(character) == character {
			escaped = append(escaped, character...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return string(escaped)
}
