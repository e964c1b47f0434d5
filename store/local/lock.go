//go:build unix

package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Two kernel locks tell a live registry from the remains of a killed one, and neither can go stale.
const (
	// ownerLock is held by agentdex alone.
	ownerLock = "agentdex.lock"
	// serverLock is inherited by every Postgres process, so it is free only when the last has ended.
	serverLock = "agentdex-postgres.lock"
)

const pollInterval = 10 * time.Millisecond

var errLocked = errors.New("locked")

// claimFolder refuses a folder that another agentdex is using.
func claimFolder(ctx context.Context, dataDir string) (*os.File, error) {
	// A process that was killed a moment ago may not have let go yet.
	file, err := lockFile(ctx, filepath.Join(dataDir, ownerLock), time.Second)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("another agentdex is using %s. Stop it, or name another folder with --data-dir; "+
			"several processes can share a database only through --database-url", dataDir)
	}
	return file, err
}

// awaitVacancy waits for an earlier server to end, and returns the lock for the next one to inherit.
func (c *cluster) awaitVacancy(ctx context.Context) (*os.File, error) {
	path := filepath.Join(c.dataDir, serverLock)
	file, err := lockFile(ctx, path, 2*time.Second)
	if !errors.Is(err, errLocked) {
		return file, err
	}
	c.log.Info("waiting for the previous Postgres to end", "dataDir", c.dataDir)
	// It has been told to stop, unless its watcher was killed too. A live socket shows that the id is still its own.
	if status := readPIDFile(c.path()); status.ready && listening(status.socketDir) {
		_ = syscall.Kill(status.pid, syscall.SIGINT)
	}
	file, err = lockFile(ctx, path, 2*stopPatience)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("an earlier Postgres still runs in %s. End the processes that hold %s open, then start again", c.path(), path)
	}
	return file, err
}

func lockFile(ctx context.Context, path string, patience time.Duration) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write in the data folder: %w. Run agentdex as its owner, or name another with --data-dir", err)
	}
	for deadline := time.Now().Add(patience); ; {
		switch err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
		case err == nil:
			return file, nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
			err = fmt.Errorf("lock %s: %w. Put --data-dir on a local disk", path, err)
		case time.Now().After(deadline):
			err = errLocked
		default:
			err = sleep(ctx, pollInterval)
		}
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
}
