// Package schema tells agentdex's tables from those of other programs in the same database.
package schema

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentdex-project/agentdex/migrations"
)

const (
	// VersionTable records which migrations have run.
	VersionTable = "agentdex_migrations"
	// LegacyTable is golang-migrate's default for that. The first release used it, and so may any other program.
	LegacyTable = "schema_migrations"
	// LegacyVersion is the last version that was recorded in LegacyTable.
	LegacyVersion = 3
)

// Kind is a sort of object, as SQL spells it.
type Kind string

// The kinds that a migration may create.
const (
	Table    Kind = "TABLE"
	Sequence Kind = "SEQUENCE"
	Index    Kind = "INDEX"
)

// Object is something that a migration creates and names.
type Object struct {
	Kind Kind
	Name string
}

type migration struct {
	script  string
	created []Object
	// after is all that exists once this migration and the earlier ones have run.
	after []Object
}

var (
	createPattern = regexp.MustCompile(`(?m)^(CREATE|DROP) (?:UNIQUE |UNLOGGED )?(TABLE|SEQUENCE|INDEX) (?:IF (?:NOT )?EXISTS )?(\w+)`)
	// A named key is backed by an index of the same name.
	keyPattern = regexp.MustCompile(`CONSTRAINT (\w+) (?:PRIMARY KEY|UNIQUE)`)
)

// history holds the migrations, each at the index of its version. Version 0 is empty.
var history = sync.OnceValue(func() []migration {
	// The pattern is well formed and the files are embedded, so neither call fails.
	names, _ := fs.Glob(migrations.Files, "*.up.sql")
	all := []migration{{}}
	for _, name := range names {
		script, _ := migrations.Files.ReadFile(name)
		all = append(all, readMigration(string(script), all[len(all)-1].after))
	}
	return all
})

func readMigration(script string, before []Object) migration {
	m := migration{script: script, after: slices.Clone(before)}
	create := func(object Object) {
		m.created = append(m.created, object)
		m.after = append(m.after, object)
	}
	for _, match := range createPattern.FindAllStringSubmatch(script, -1) {
		object := Object{Kind(match[2]), match[3]}
		if match[1] == "CREATE" {
			create(object)
		} else {
			m.after = slices.DeleteFunc(m.after, func(o Object) bool { return o == object })
		}
	}
	for _, match := range keyPattern.FindAllStringSubmatch(script, -1) {
		create(Object{Index, match[1]})
	}
	return m
}

// Latest is the newest version that this program knows.
func Latest() int { return len(history()) - 1 }

// Owned lists what the migrations up to a version, which must be Latest or lower, have created.
// Where no version is recorded, it lists what the first release made among the objects that are present.
func Owned(version int, present []Object) []Object {
	if version > 0 {
		return slices.Clone(history()[version].after)
	}
	var owned []Object
	for _, applied := range legacyMigrations(present) {
		owned = append(owned, history()[applied].created...)
	}
	return owned
}

// Names returns the names of the objects of the given kinds.
func Names(objects []Object, kinds ...Kind) []string {
	var names []string
	for _, object := range objects {
		if slices.Contains(kinds, object.Kind) {
			names = append(names, object.Name)
		}
	}
	return names
}

// legacyMigrations returns the migrations of the first release whose tables and sequences are all present.
// It can leave gaps: that release skipped as many migrations as another program had recorded in LegacyTable.
func legacyMigrations(present []Object) []int {
	var applied []int
	for version := 1; version <= LegacyVersion; version++ {
		missing := func(o Object) bool { return o.Kind != Index && !slices.Contains(present, o) }
		if !slices.ContainsFunc(history()[version].created, missing) {
			applied = append(applied, version)
		}
	}
	return applied
}

// RequireKnown refuses a version that a newer agentdex wrote.
func RequireKnown(version int) error {
	if version > Latest() {
		return fmt.Errorf("its schema is version %d, and this agentdex knows only up to %d: run a newer agentdex", version, Latest())
	}
	return nil
}

// ListNames joins the first few names, for a message.
func ListNames(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
