//go:build unix && faults

package local

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// versionsVariable lists, as PATH does, the bin folders of Postgres 16 and 17.
const versionsVariable = "AGENTDEX_TEST_POSTGRES"

func binOf(t *testing.T, major int) string {
	found, err := onlyIn(t, filepath.SplitList(os.Getenv(versionsVariable))...).find(t.Context(), need{program: "postgres", major: major})
	if err != nil {
		t.Fatalf("set %s to the bin folders of Postgres 16 and 17, joined with a colon: %v", versionsVariable, err)
	}
	return found.bin
}

// startVersion runs a server of exactly the version in bin.
func startVersion(t *testing.T, bin string) *Server {
	usual := usualFolders
	usualFolders = nil
	defer func() { usualFolders = usual }()
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	return startServer(t, t.TempDir())
}

func TestBackupRestoresWhicheverClientsAreInstalled(t *testing.T) {
	bin16, bin17 := binOf(t, 16), binOf(t, 17)
	server16, server17 := startVersion(t, bin16), startVersion(t, bin17)
	source := fillRegistry(t, server16.URL())
	wantValue(t, source, `SELECT current_setting('server_version_num')::int / 10000`, "16")
	dir := t.TempDir()
	from16, from17 := filepath.Join(dir, "16"), filepath.Join(dir, "17")

	wantError(t, backup(t.Context(), onlyIn(t, bin17), source, from16), "pg_dump of version 16", "postgresql-client-16")
	wantEmpty(t, dir)
	check(t, backup(t.Context(), onlyIn(t, bin17, bin16), source, from16))
	check(t, backup(t.Context(), onlyIn(t, bin16, bin17), fillRegistry(t, server17.URL()), from17))
	byLaterClient := dumpWhole(t, bin17, fillFirstRelease(t, newDatabase(t, server16, "first_release")))

	for i, tc := range []struct {
		name, file, client string
		target             *Server
	}{
		{"into its own version", from16, bin16, server16},
		{"with a later client", from16, bin17, server16},
		{"into a later version", from16, bin16, server17},
		{"into an earlier version", from17, bin17, server16},
		{"written by the first release with a later client", byLaterClient, bin17, server16},
	} {
		t.Run(tc.name, func(t *testing.T) {
			target := newDatabase(t, tc.target, fmt.Sprint("target", i))
			check(t, restore(t.Context(), onlyIn(t, tc.client), target, tc.file))
			wantSameRegistry(t, target, source)
		})
	}

	target := newDatabase(t, server16, "by_hand")
	wantError(t, restore(t.Context(), onlyIn(t, bin16), target, from17), "pg_restore of version 17 or later", "postgresql-client-17")
	if output, err := exec.Command(filepath.Join(bin16, "pg_restore"), "--single-transaction", "--dbname="+target, from16).CombinedOutput(); err != nil {
		t.Fatalf("pg_restore alone: %s", output)
	}
	wantSameRegistry(t, target, source)
}
