//go:build unix

package local

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServesFromAnyFolder(t *testing.T) {
	for name, tc := range map[string]struct {
		folder     string
		parentMode os.FileMode
	}{
		"spaces and signs":       {"a b+c&d=%e$f'é", 0o755},
		"comma":                  {"a,b", 0o755},
		"long":                   {strings.Repeat("long folder/", 20), 0o755},
		"under a private folder": {"data", 0o700},
	} {
		t.Run(name, func(t *testing.T) {
			parent := openDir(t)
			check(t, os.Chmod(parent, tc.parentMode))
			dataDir := filepath.Join(parent, tc.folder)
			check(t, os.MkdirAll(dataDir, 0o755))
			check(t, os.WriteFile(filepath.Join(dataDir, "notes.txt"), nil, 0o600))
			server := startServer(t, dataDir)

			wantValue(t, server.URL(), "SELECT lower('É')", "é")
			wantValue(t, server.URL(), "SHOW listen_addresses", "")
			wantValue(t, server.URL(), "SHOW jit", "off")
			if url, _ := Running(dataDir); url != server.URL() {
				t.Errorf("Running = %q, want %q", url, server.URL())
			}
			// libpq reads the URL too.
			dumpWhole(t, server.cluster.programs.bin, server.URL())
			for dir, want := range map[string]os.FileMode{server.cluster.socketDir: 0o700, parent: tc.parentMode} {
				if mode := must(os.Stat(dir))(t).Mode().Perm(); mode != want {
					t.Errorf("%s has mode %o, want %o", dir, mode, want)
				}
			}
			check(t, server.Stop())
			if !exists(filepath.Join(dataDir, "notes.txt")) {
				t.Error("a file beside the database is gone")
			}
		})
	}
}

func TestSecondInstanceIsRefused(t *testing.T) {
	dataDir := t.TempDir()
	first := startServer(t, dataDir)
	pid := first.PID()
	_, err := Start(t.Context(), Options{DataDir: dataDir})
	wantError(t, err, "another agentdex", "--data-dir")
	wantValue(t, first.URL(), "SELECT 1", "1")
	if first.PID() != pid {
		t.Error("the first instance was restarted")
	}
}

func TestForeignDataIsRefusedAndLeftAlone(t *testing.T) {
	for name, tc := range map[string]struct{ file, content, want string }{
		"newer major":    {"PG_VERSION", "99\n", "postgres of version 99"},
		"older major":    {"PG_VERSION", "9.6\n", "Postgres 9"},
		"not a database": {"notes.txt", "mine", "not a Postgres data folder"},
	} {
		t.Run(name, func(t *testing.T) {
			dataDir := t.TempDir()
			cluster := filepath.Join(dataDir, clusterFolder)
			check(t, os.Mkdir(cluster, 0o700))
			check(t, must(accountFor(""))(t).own(cluster))
			check(t, os.WriteFile(filepath.Join(cluster, tc.file), []byte(tc.content), 0o600))

			_, err := Start(t.Context(), Options{DataDir: dataDir})
			wantError(t, err, tc.want)
			content := must(os.ReadFile(filepath.Join(cluster, tc.file)))(t)
			if string(content) != tc.content || len(must(os.ReadDir(cluster))(t)) != 1 {
				t.Error("the data was changed")
			}
		})
	}
}

func TestFailedStartGivesPostgresOwnWordsAndFreesTheFolder(t *testing.T) {
	dataDir := t.TempDir()
	check(t, startServer(t, dataDir).Stop())
	settings := filepath.Join(dataDir, clusterFolder, "postgresql.auto.conf")
	check(t, os.WriteFile(settings, []byte("shared_buffers = plenty\n"), 0o600))
	_, err := Start(t.Context(), Options{DataDir: dataDir})
	wantError(t, err, "shared_buffers")

	check(t, os.Truncate(settings, 0))
	startServer(t, dataDir)
}

func TestContextLimitsTheStartOnly(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := must(Temporary(ctx, nil))(t)
	cancel()
	wantValue(t, server.URL(), "SELECT 1", "1")
	check(t, server.Stop())

	if _, err := Temporary(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
