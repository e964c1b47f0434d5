//go:build unix

package local

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestKillAtAnyMomentNeedsNoRepair(t *testing.T) {
	forEachUser(t, func(t *testing.T, h home) {
		const dataDir = "my data"
		root := filepath.Join(h.dir, dataDir)
		for _, moment := range []string{stagingFolder + "/global/pg_control", clusterFolder + "/" + pidFileName} {
			o := h.startOwner(t, dataDir)
			eventually(t, moment+" exists", func() bool { return exists(filepath.Join(root, moment)) })
			o.signalGroup(t, syscall.SIGKILL)
		}
		var o owner
		for round := range 3 {
			o = h.startOwner(t, dataDir)
			wantValue(t, o.url(t), "CREATE TABLE IF NOT EXISTS kept (); INSERT INTO kept DEFAULT VALUES; SELECT count(*) FROM kept", strconv.Itoa(round+1))
			o.signalGroup(t, syscall.SIGKILL)
		}
		eventually(t, "Postgres ended with its owner", func() bool {
			lock, err := lockFile(t.Context(), filepath.Join(root, serverLock), 0)
			return err == nil && lock.Close() == nil
		})
		if url, ok := Running(root); ok {
			t.Errorf("Running found %s", url)
		}
	})
}

func TestKillOfPostgresAndItsOwnerNeedsNoRepair(t *testing.T) {
	forEachUser(t, func(t *testing.T, h home) {
		o := h.startOwner(t, h.dir)
		query(t, o.url(t), "CREATE TABLE kept AS SELECT 7")
		cluster := filepath.Join(h.dir, clusterFolder)
		postmaster := readPIDFile(cluster).pid
		o.signalGroup(t, syscall.SIGSTOP)
		check(t, syscall.Kill(-postmaster, syscall.SIGKILL))
		o.signalGroup(t, syscall.SIGKILL)
		// As a power cut can leave it.
		check(t, os.Truncate(filepath.Join(cluster, pidFileName), 0))

		wantValue(t, h.startOwner(t, h.dir).url(t), "TABLE kept", "7")
	})
}

func TestTemporaryLeavesNothingBehind(t *testing.T) {
	forEachUser(t, func(t *testing.T, h home) {
		empty := func() bool { return len(must(os.ReadDir(h.dir))(t)) == 0 }

		o := h.startOwner(t, "temporary")
		wantValue(t, o.url(t), "SHOW fsync", "off")
		check(t, o.stop())
		if !empty() {
			t.Fatal("Stop left files")
		}

		o = h.startOwner(t, "temporary")
		o.url(t)
		o.signalGroup(t, syscall.SIGKILL)
		eventually(t, "the folders of a killed owner were removed", empty)

		o = h.startOwner(t, "temporary")
		eventually(t, "initdb is at work", func() bool {
			return len(must(filepath.Glob(filepath.Join(h.dir, "*", "*", "PG_VERSION")))(t)) > 0
		})
		o.signalGroup(t, syscall.SIGKILL)
		eventually(t, "the folder of an owner killed during initdb was removed", empty)
	})
}

func TestCtrlCDoesNotReachPostgres(t *testing.T) {
	o := home{dir: openDir(t), binary: must(os.Executable())(t)}.startOwner(t, "temporary")
	url := o.url(t)
	conn := must(pgx.Connect(t.Context(), url))(t)
	defer conn.Close(t.Context())
	o.signalGroup(t, syscall.SIGINT)
	if line := o.line(); !strings.Contains(line, "interrupt") {
		t.Fatalf("the owner said %q", line)
	}
	wantValue(t, url, "SELECT 1", "1")
	check(t, conn.Ping(t.Context()))
	check(t, o.stop())
}

func TestDeadPostgresIsStartedAgain(t *testing.T) {
	server := startServer(t, t.TempDir())
	url := server.URL()
	query(t, url, "CREATE TABLE kept AS SELECT 7")
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		old := server.PID()
		check(t, syscall.Kill(old, signal))
		eventually(t, "a new postmaster runs", func() bool { return server.PID() != old })
		wantValue(t, url, "TABLE kept", "7")
	}
}
