//go:build unix

package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	pidFileName = "postmaster.pid"
	// clusterName shows in ps, and marks a postmaster as one that agentdex started.
	clusterName = "agentdex"
)

// pidFile is what a postmaster says of itself. It is zero where the file is missing or not yet whole.
type pidFile struct {
	pid       int
	socketDir string
	ready     bool
}

func readPIDFile(clusterDir string) pidFile {
	const pidLine, socketLine, statusLine = 0, 4, 7
	text, _ := os.ReadFile(filepath.Join(clusterDir, pidFileName))
	lines := strings.Split(string(text), "\n")
	pid, _ := strconv.Atoi(lines[pidLine])
	if len(lines) <= statusLine || pid <= 0 {
		return pidFile{}
	}
	return pidFile{pid: pid, socketDir: lines[socketLine], ready: strings.TrimSpace(lines[statusLine]) == "ready"}
}

// removeStalePIDFiles clears what a killed server left. Postgres would refuse to start if the file were cut short, or if
// its id now named a zombie or another process. The caller must hold the server lock, which proves that our server is
// gone. It proves nothing of one that was started by hand, so that one's file is left for Postgres to judge.
func (c *cluster) removeStalePIDFiles() error {
	lastArguments, _ := os.ReadFile(filepath.Join(c.path(), "postmaster.opts"))
	if len(lastArguments) > 0 && !strings.Contains(string(lastArguments), "cluster_name="+clusterName) {
		return nil
	}
	if status := readPIDFile(c.path()); status.pid != 0 && listening(status.socketDir) {
		return nil
	}
	for _, path := range []string{filepath.Join(c.path(), pidFileName), filepath.Join(c.socketDir, socketName+".lock")} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("clear up after a killed Postgres: %w", err)
		}
	}
	return nil
}
