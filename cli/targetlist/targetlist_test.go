package targetlist

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// outline gives each entry as "line address", or "line !" for a fault.
func outline(list List) string {
	var parts []string
	for _, entry := range list.Entries {
		if entry.Fault != nil {
			entry.Address = "!"
		}
		parts = append(parts, fmt.Sprint(entry.Line, " ", entry.Address))
	}
	return strings.Join(parts, "|")
}

func TestListsAreReadAsPeopleKeepThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Name\tDomain\r\nBücher\tbücher.de\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, text, column, want string
		skipped                  int
	}{
		{name: "one a line", text: "a.com\nhttps://b.com/card.json", want: "1 a.com|2 https://b.com/card.json"},
		{name: "BOM, CRLF and blanks", text: "\uFEFFa.com\r\n\r\n \t\r\n b.com\u00a0\r\n", want: "1 a.com|4 b.com"},
		{name: "CR alone", text: "a.com\rb.com\r", want: "1 a.com|2 b.com"},
		{name: "UTF-16", text: utf16, want: "2 bücher.de", skipped: 1},
		{name: "comments", text: "# it's \"x\n  # y.com\na.com # see b.com, c.com\n// z.com\n", want: "3 a.com"},
		{name: "bullets", text: "- a.com\n* <https://b.com>\n", want: "1 a.com|2 https://b.com"},
		{name: "numbered", text: "1. a.com\n2) b.com\n(3) c.com\n- [x] d.com\n10.0.0.1\n", want: "1 a.com|2 b.com|3 c.com|4 d.com|5 10.0.0.1"},
		{name: "labels", text: "Beta: https://b.com\n2. Acme, Inc. – a.com\n**C:** c.com:8443\nd.com (new)\nE (https://e.com/x)\n",
			want: "1 https://b.com|2 a.com|3 c.com:8443|4 d.com|5 https://e.com/x"},
		{name: "Markdown links", text: "Ours\n- [Acme agent](https://a.com) - maps\n- B: [b](https://b.com)\n`c.com`\n", want: "2 https://a.com|3 https://b.com|4 c.com", skipped: 1},
		{name: "a Markdown table", text: "| Name | URL |\n|---|:---:|\n| Acme | [a](https://a.com) |\n", want: "3 https://a.com", skipped: 1},
		{name: "a label above a header", text: "Source: wiki.com\nDomain\na.com\n", want: "3 a.com", skipped: 2},
		{name: "a label in another column", text: "a.com,see: d.com\nb.com,old - e.com\n", want: "1 a.com|2 b.com"},
		{name: "an address among words", text: "Beta is at b.com\nold.com -> new.com\nBy ann@acme.com, e.g. v1.2\na.com\n", want: "1 !|2 !|4 a.com", skipped: 1},
		{name: "tracking", text: "a.com\nhttps://a.com/?utm_source=x\n", want: "1 a.com", skipped: 1},
		{name: "repeats", text: "a.com\nA.com.\nhttps://a.com/\n", want: "1 a.com", skipped: 2},
		{name: "a URL with a comma", text: "a.com\nhttps://b.com/c?x=1,2;3\n", want: "1 a.com|2 https://b.com/c?x=1,2;3"},
		{name: "a header alone", text: "Domain\na.com\n", want: "2 a.com", skipped: 1},
		{name: "no header", text: "Acme,a.com,1.5\nBeta,b.com,2\n", want: "1 a.com|2 b.com"},
		{name: "URLs before a comma", text: "https://a.com/c,Acme\nhttps://b.com/c,Beta\n", want: "1 https://a.com/c|2 https://b.com/c"},
		{name: "semicolons", text: "Adresse;Firma\nhttps://a.com/c;Acme, Inc.\n", want: "2 https://a.com/c", skipped: 1},
		{name: "title rows", text: "Our agents,,\nAs of May, 2026\n,,\nName,Site,Owner\nAcme,a.com,x@a.com\n", want: "5 a.com", skipped: 3},
		{name: "quoted over two lines", text: "note,url\n\"two\nlines\", \"a.com\"\nx,b.com\n", want: "2 a.com|4 b.com", skipped: 1},
		{name: "a stray quote", text: "5\" disks,a.com\n\"Big\" Co,b.com\nx,c.com\n", want: "1 a.com|2 b.com|3 c.com"},
		{name: "ragged", text: "a.com\nb.com\nc.com,new\n", want: "1 a.com|2 b.com|3 c.com"},
		{name: "the title decides", text: "Name,Card URL\nBooking.com,a.com\n", want: "2 a.com", skipped: 1},
		{name: "column by title", text: "Old,New site\na.com,b.com\n", column: "new_site", want: "2 b.com", skipped: 1},
		{name: "column by number", text: "a.com,b.com\n", column: "2", want: "1 b.com"},
		{name: "a header again", text: "n,url\n1,a.com\nn,url\n2,b.com\nTotal,\n", want: "2 a.com|4 b.com", skipped: 3},
		{name: "a bad first line", text: "htp://a.com\nb.com\n", want: "1 !|2 b.com"},
		{name: "a bad first row", text: "name,site\nAcme,unknown\nBeta,b.com\n", want: "2 !|3 b.com", skipped: 1},
		{name: "bad lines", text: "a.com\nsoon\nb.com c.com\nhttps://u:p@d.com\nhttps://e.com/caf\xe9\n", want: "1 a.com|2 !|3 !|4 !|5 !"},
		{name: "an address in another column", text: "domain,docs\n,d.com\na.com,\n", want: "2 !|3 a.com", skipped: 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			list, err := Parse([]byte(test.text), test.column)
			if got := outline(list); err != nil || got != test.want || len(list.Skipped) != test.skipped {
				t.Errorf("got %q, skipped %v, error %v; want %q and %d skipped", got, list.Skipped, err, test.want, test.skipped)
			}
		})
	}
}

func TestLinksAreUnwrappedAsArguments(t *testing.T) {
	if got := outline(Of([]string{"<https://a.com>", "[The B agent](https://b.com/c)"})); got != "1 https://a.com|2 https://b.com/c" {
		t.Errorf("got %q", got)
	}
}

func TestUnreadableListsAreRefusedWithTheCause(t *testing.T) {
	for _, test := range []struct{ name, text, column, want string }{
		{"two columns", "Old,New\na.com,b.com\n", "", `column 2, "New", has "b.com"): choose one with --column`},
		{"two known titles", "domain,url\na.com,https://b.com\n", "", "--column"},
		{"an unknown column", "name,url\nA,a.com\n", "site", "from 1 to 2"},
		{"a number too high", "name,url\nA,a.com\n", "3", "from 1 to 2"},
		{"an open quote", "a.com,x\nb.com,\"Beta\nc.com,y\n", "", "line 2 opens a quote"},
		{"empty", "\n# nothing\n", "", "no line holds"},
		{"a workbook", "PK\x03\x04\x00\x00", "", "not a text file"},
		{"a card", `{"url": "https://a.com"}`, "", "this is JSON"},
		{"too large", strings.Repeat("a", MaxBytes+1), "", "16 MiB"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := Parse([]byte(test.text), test.column); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestAnyWrittenTableGivesBackItsAddresses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	others := []string{"", "Acme, Inc.", "a;b", `say "hi"`, "two\nlines", "12.5", "2026-01-02", "ops@acme.com", "天気", "No #1"}
	for range 500 {
		var text bytes.Buffer
		writer := csv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = rune(",;\t"[random.IntN(3)]), random.IntN(2) == 0
		width := 1 + random.IntN(4)
		column := random.IntN(width)
		var rows [][]string
		if random.IntN(2) == 0 {
			rows = append(rows, []string{"One", "Two", "Three", "Four"}[:width])
		}
		var want []string
		for i := range 1 + random.IntN(6) {
			cells := make([]string, width)
			for j := range cells {
				cells[j] = others[random.IntN(len(others))]
			}
			cells[column] = fmt.Sprintf([]string{"h%d.com", "https://h%d.com:8443"}[random.IntN(2)], i)
			rows, want = append(rows, cells), append(want, cells[column])
		}
		if err := writer.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		list, err := Parse(text.Bytes(), "")
		if err != nil || !slices.EqualFunc(list.Entries, want, func(e Entry, address string) bool { return e.Address == address }) {
			t.Fatalf("%q gave %q, %v; want %v", text.String(), outline(list), err, want)
		}
	}
}
