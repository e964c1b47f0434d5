package local

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/agentdex-project/agentdex/store/schema"
)

const (
	identifier    = `(\w+|"(?:[^"]|"")+")`
	qualifiedName = identifier + `\.` + identifier
)

var (
	createLine   = regexp.MustCompile(`^CREATE (?:UNLOGGED )?(TABLE|SEQUENCE|VIEW) ` + qualifiedName)
	encodingLine = regexp.MustCompile(`^SET client_encoding = '(\w+)';$`)
	copyLine     = regexp.MustCompile(`^COPY ` + qualifiedName + ` (?:\((.*)\))? FROM stdin;$`)
	setvalLine   = regexp.MustCompile(`^SELECT pg_catalog\.setval\('` + qualifiedName + `', (-?\d+), (true|false)\);$`)
)

// script reads the names and values in pg_restore's output. None of its SQL is run.
type script struct{ input *bufio.Reader }

// eachLine calls visit with every line that visit has not itself consumed.
func (s *script) eachLine(visit func(line string) error) error {
	for {
		line, err := s.input.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(strings.TrimRight(line, "\r\n")); err != nil {
			return err
		}
	}
}

// objects lists the tables, sequences and views that the script creates, by schema.
func (s *script) objects() (map[string][]schema.Object, error) {
	bySchema := map[string][]schema.Object{}
	err := s.eachLine(func(line string) error {
		if match := createLine.FindStringSubmatch(line); match != nil {
			name := unquote(match[2])
			bySchema[name] = append(bySchema[name], schema.Object{Kind: schema.Kind(match[1]), Name: unquote(match[3])})
		}
		return nil
	})
	return bySchema, err
}

// copyHeader describes the rows of one table, which are in COPY's text format.
type copyHeader struct {
	table    string
	columns  []string
	encoding string
}

// sequenceValue holds the arguments of setval.
type sequenceValue struct {
	name   string
	value  int64
	called bool
}

// data calls load with the rows of each table in a schema, and returns the values of the schema's sequences.
func (s *script) data(schemaName string, load func(copyHeader, io.Reader) error) ([]sequenceValue, error) {
	var sequences []sequenceValue
	encoding := "UTF8"
	err := s.eachLine(func(line string) error {
		if match := encodingLine.FindStringSubmatch(line); match != nil {
			encoding = match[1]
		}
		if match := setvalLine.FindStringSubmatch(line); match != nil && unquote(strings.ReplaceAll(match[1], "''", "'")) == schemaName {
			value, err := strconv.ParseInt(match[3], 10, 64)
			sequences = append(sequences, sequenceValue{name: unquote(match[2]), value: value, called: match[4] == "true"})
			return err
		}
		match := copyLine.FindStringSubmatch(line)
		if match == nil {
			return nil
		}
		rows := &copyRows{input: s.input}
		if unquote(match[1]) == schemaName {
			header := copyHeader{table: unquote(match[2]), encoding: encoding}
			for column := range strings.SplitSeq(match[3], ", ") {
				header.columns = append(header.columns, unquote(column))
			}
			if err := load(header, rows); err != nil {
				return err
			}
		}
		_, err := io.Copy(io.Discard, rows)
		return err
	})
	return sequences, err
}

func unquote(name string) string {
	if len(name) < 2 || name[0] != '"' {
		return name
	}
	return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
}

// copyRows reads up to the line that ends a table's rows. It holds one buffer at a time, however long a row is.
type copyRows struct {
	input   *bufio.Reader
	pending []byte
	midLine bool
	// end is io.EOF after the last row, or else what went wrong.
	end error
}

func (r *copyRows) Read(p []byte) (int, error) {
	filled := 0
	for filled < len(p) && r.end == nil {
		if len(r.pending) == 0 {
			r.advance()
		}
		n := copy(p[filled:], r.pending)
		r.pending = r.pending[n:]
		filled += n
	}
	return filled, r.end
}

func (r *copyRows) advance() {
	piece, err := r.input.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		r.pending, r.midLine = piece, true
	case errors.Is(err, io.EOF):
		r.end = io.ErrUnexpectedEOF
	case err != nil:
		r.end = err
	case !r.midLine && string(bytes.TrimRight(piece, "\r\n")) == `\.`:
		r.end = io.EOF
	default:
		r.pending, r.midLine = piece, false
	}
}
