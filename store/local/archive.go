package local

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/store/schema"
)

// archiveMagic starts every file in pg_dump's custom format. The format's major and minor version follow.
const archiveMagic = "PGDMP"

// archive is a backup file, read through pg_restore, which is never given a database.
type archive struct {
	file      *os.File
	pgRestore installation
}

// readerFor returns the oldest pg_restore that reads a backup.
func readerFor(file *os.File) (need, error) {
	header := make([]byte, len(archiveMagic)+2)
	_, err := file.ReadAt(header, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return need{}, fmt.Errorf("cannot read the backup: %w", err)
	}
	if err != nil || !strings.HasPrefix(string(header), archiveMagic) {
		return need{}, fmt.Errorf("%s is not a backup. Name a file that `agentdex backup` wrote", file.Name())
	}
	reader := need{program: "pg_restore", orNewer: true}
	switch minor := header[len(header)-1]; {
	case minor <= 14:
		reader.major = oldestMajor
	case minor == 15:
		reader.major = 16
	case minor == 16:
		reader.major = 17
	default:
		reader.major = newestMajor + 1
	}
	return reader, nil
}

// read hands use the SQL script that pg_restore makes with args. It fails if pg_restore does, even at the very end.
func (a archive) read(ctx context.Context, use func(*script) error, args ...string) error {
	if _, err := a.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	output, sink := io.Pipe()
	var running errgroup.Group
	running.Go(func() error {
		return sink.CloseWithError(a.pgRestore.run(ctx, a.file, sink, append(args, "--file=-")...))
	})
	err := use(&script{bufio.NewReaderSize(output, 64<<10)})
	return errors.Join(err, output.Close(), running.Wait())
}

// contents is the registry that a backup holds.
type contents struct {
	schema  string
	version int
	// tables are the registry's, without the record of its version.
	tables         []string
	hasLegacyTable bool
	// otherTables are in backups of the first release, which hold a whole database.
	otherTables []string
}

// contents finds the registry. Of several, it takes the one in the preferred schema.
func (a archive) contents(ctx context.Context, preferred string) (contents, error) {
	var bySchema map[string][]schema.Object
	err := a.read(ctx, func(s *script) (err error) {
		bySchema, err = s.objects()
		return err
	}, "--schema-only")
	if err != nil {
		return contents{}, err
	}
	var c contents
	if c.schema, err = registrySchema(bySchema, preferred); err != nil {
		return contents{}, err
	}
	if c.version, err = a.recordedVersion(ctx, c.schema); err != nil {
		return contents{}, err
	}
	if err := schema.RequireKnown(c.version); err != nil {
		return contents{}, err
	}
	present := bySchema[c.schema]
	c.tables = schema.Names(schema.Owned(c.version, present), schema.Table)
	c.version = cmp.Or(c.version, schema.LegacyVersion)
	c.hasLegacyTable = slices.ContainsFunc(present, func(o schema.Object) bool { return o.Name == schema.LegacyTable })
	own := slices.Concat(c.tables, []string{schema.VersionTable, schema.LegacyTable})
	for _, name := range slices.Sorted(maps.Keys(bySchema)) {
		for _, table := range schema.Names(bySchema[name], schema.Table) {
			if name != c.schema || !slices.Contains(own, table) {
				c.otherTables = append(c.otherTables, name+"."+table)
			}
		}
	}
	return c, nil
}

func registrySchema(bySchema map[string][]schema.Object, preferred string) (string, error) {
	var found []string
	for name, objects := range bySchema {
		hasVersion := slices.Contains(objects, schema.Object{Kind: schema.Table, Name: schema.VersionTable})
		if hasVersion || len(schema.Owned(0, objects)) > 0 {
			found = append(found, name)
		}
	}
	switch {
	case len(found) == 0:
		return "", errors.New("the file holds no registry. Name one that `agentdex backup` wrote")
	case len(found) == 1:
		return found[0], nil
	case slices.Contains(found, preferred):
		return preferred, nil
	}
	slices.Sort(found)
	return "", fmt.Errorf("the file holds a registry in each of the schemas %s. "+
		"Create one of those schemas, and name it with search_path in the database URL", schema.ListNames(found))
}

// recordedVersion returns the last complete migration in the backup's version table, or 0 where it has none.
func (a archive) recordedVersion(ctx context.Context, schemaName string) (version int, err error) {
	readRow := func(_ copyHeader, rows io.Reader) error {
		row, err := io.ReadAll(io.LimitReader(rows, 64))
		if err != nil || len(row) == 0 {
			return err
		}
		number, dirty, _ := strings.Cut(strings.TrimSpace(string(row)), "\t")
		if version, err = strconv.Atoi(number); err == nil && dirty == "t" {
			version--
		}
		return err
	}
	err = a.read(ctx, func(s *script) error {
		_, err := s.data(schemaName, readRow)
		return err
	}, "--data-only", "--table="+schema.VersionTable)
	return max(version, 0), err
}
