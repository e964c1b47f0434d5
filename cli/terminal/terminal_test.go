package terminal

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

const hostile = "a\x1b[2J\r\b\u009b31m\u202e\u200b\U000e0041\x7fz"

func TestColourNeedsATerminalAndNoObjection(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for _, test := range []struct {
		terminal      bool
		noColor, want string
	}{{true, "", "\x1b[1mhi\x1b[0m\n"}, {true, "1", "hi\n"}, {false, "", "hi\n"}} {
		t.Setenv("NO_COLOR", test.noColor)
		var out bytes.Buffer
		p := New(&out)
		if test.terminal {
			p = onTerminal(&out, 80)
		}
		if p.Styledf(Bold, "hi"); out.String() != test.want {
			t.Errorf("%+v: got %q", test, out.String())
		}
	}
}

func TestTablesLineUpWithWideCharactersAndFitTheTerminal(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	var out bytes.Buffer
	onTerminal(&out, 30).Table([]Column{{"NAME", 40}, {"ID", 0}}, [][]string{
		{"天気予報", "ID-1"}, {"cafe\u0301", "ID-2"}, {strings.Repeat("語", 50), "ID-3"}, {hostile, "ID-4"},
	})
	for line := range strings.Lines(out.String()) {
		if before, _, _ := strings.Cut(line, "ID"); uniseg.StringWidth(before) != 26 {
			t.Errorf("the second column of %q starts at %d, want 26", line, uniseg.StringWidth(before))
		}
	}
}

func TestProseWrapsOnATerminalAlone(t *testing.T) {
	text := strings.TrimSpace(strings.Repeat("seven77 ", 6))
	var wrapped, piped bytes.Buffer
	onTerminal(&wrapped, 30).Paragraph(2, Normal, text)
	New(&piped).Paragraph(2, Normal, text)
	if want := strings.Repeat("  seven77 seven77 seven77\n", 2); wrapped.String() != want || piped.String() != "  "+text+"\n" {
		t.Errorf("got %q on a terminal and %q in a pipe", wrapped.String(), piped.String())
	}
}

func TestJSONOnATerminalKeepsItsValueAndShowsEveryCharacter(t *testing.T) {
	document, err := json.Marshal(hostile + "天")
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := onTerminal(&out, 80).Document(append([]byte("\uFEFF\r"), document...)); err != nil {
		t.Fatal(err)
	}
	var value string
	if err := json.Unmarshal(out.Bytes(), &value); err != nil || value != hostile+"天" {
		t.Errorf("the value became %q, %v", value, err)
	}
	if strings.ContainsAny(out.String(), "\x1b\r\b\u009b\u202e\u200b\U000e0041\x7f") || !strings.Contains(out.String(), "天") {
		t.Errorf("got %q", out.String())
	}
}
