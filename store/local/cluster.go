//go:build unix

package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	clusterFolder = "postgres"
	stagingFolder = "agentdex-initdb"
	superuser     = "agentdex"
)

// tuning goes in postgresql.conf, where an operator can change it or override it with ALTER SYSTEM.
const tuning = `
# Set by agentdex, for about 100,000 agents on an SSD.
shared_buffers = 256MB
work_mem = 16MB
maintenance_work_mem = 128MB
max_wal_size = 2GB
random_page_cost = 1.1
jit = off
log_checkpoints = off
log_min_error_statement = panic
log_line_prefix = ''
timezone = 'UTC'
`

// cluster is a data folder that this process has claimed, with all that it takes to run Postgres there.
type cluster struct {
	dataDir   string
	ephemeral bool
	log       *slog.Logger
	claim     *os.File
	account   account
	programs  installation
	// hidden means that the account cannot walk the path to dataDir.
	hidden    bool
	socketDir string
	scratch   []*scratch
}

func (c *cluster) path() string { return filepath.Join(c.dataDir, clusterFolder) }

// open claims the folder, finds binaries that fit it, and initialises it if it is new.
func (c *cluster) open(ctx context.Context, dataDir string) (err error) {
	if c.dataDir, err = ResolveDataDir(dataDir); err != nil {
		return err
	}
	if err := os.MkdirAll(c.dataDir, 0o755); err != nil {
		return fmt.Errorf("cannot make the data folder: %w. Name a writable one with --data-dir", err)
	}
	if c.claim, err = claimFolder(ctx, c.dataDir); err != nil {
		return err
	}
	major, err := c.storedMajor()
	if err != nil {
		return err
	}
	if c.account, err = accountFor(c.path()); err != nil {
		return err
	}
	c.hidden = !c.account.canEnter(c.dataDir)
	if c.hidden && runtime.GOOS != "linux" {
		return fmt.Errorf("the account %s, which runs Postgres in place of root, cannot enter %s. "+
			"Run agentdex as an ordinary user, or use --data-dir /var/lib/agentdex", c.account.name, c.dataDir)
	}
	wanted := need{program: "postgres", major: major, prepare: c.account.adopt}
	if c.programs, err = systemFinder(c.log).find(ctx, wanted); err != nil {
		if major != 0 {
			return fmt.Errorf("%s holds data of Postgres %d, which no other major version can open, and is left as it is: %w",
				c.path(), major, err)
		}
		return fmt.Errorf("%w. Or name a running server, 15 or later, with --database-url", err)
	}
	if major == 0 {
		if err := c.initialise(ctx); err != nil {
			return err
		}
	}
	return c.chooseSocketDir()
}

// storedMajor returns the Postgres version that wrote the data, or 0 where there is no data yet.
func (c *cluster) storedMajor() (int, error) {
	if _, err := os.Lstat(c.path()); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	text, err := os.ReadFile(filepath.Join(c.path(), "PG_VERSION"))
	if errors.Is(err, fs.ErrPermission) {
		return 0, fmt.Errorf("%w. Run agentdex as the user who made that folder, or name another with --data-dir", err)
	}
	leading, _, _ := strings.Cut(strings.TrimSpace(string(text)), ".")
	major, _ := strconv.Atoi(leading)
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("%s is not a Postgres data folder: it has no readable PG_VERSION. "+
			"Move it away, or name another folder with --data-dir", c.path())
	}
	return major, nil
}

// initialise builds the cluster aside and renames it, so that a half-made one is never taken for data.
func (c *cluster) initialise(ctx context.Context) error {
	staging := filepath.Join(c.dataDir, stagingFolder)
	lock, err := c.awaitVacancy(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := os.RemoveAll(staging); err != nil {
		return fmt.Errorf("remove an unfinished database: %w", err)
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return fmt.Errorf("create the database: %w", err)
	}
	defer os.RemoveAll(staging)
	if err := c.account.own(staging); err != nil {
		return err
	}
	ctype := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		ctype = "en_US.UTF-8"
	}
	// Trust is safe: the socket is the only way in, and its folder is private.
	args := []string{"--username", superuser, "--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--lc-ctype=" + ctype}
	if c.ephemeral {
		args = append(args, "--no-sync")
	}
	initdb, err := c.spawn("initdb", staging, lock, args)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return errors.Join(ctx.Err(), initdb.stop())
	case <-initdb.done:
	}
	if !initdb.cmd.ProcessState.Success() {
		return initdb.failure()
	}
	if err := c.publish(staging); err != nil {
		return fmt.Errorf("create the database: %w", err)
	}
	return nil
}

// publish adds the settings to a new cluster and moves it into place, durably.
func (c *cluster) publish(staging string) error {
	root, err := os.OpenRoot(staging)
	if err != nil {
		return err
	}
	defer root.Close()
	conf, err := root.OpenFile("postgresql.conf", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer conf.Close()
	if _, err := conf.WriteString(tuning); err != nil {
		return err
	}
	if err := c.sync(conf); err != nil {
		return err
	}
	if err := os.Rename(staging, c.path()); err != nil {
		return err
	}
	parent, err := os.Open(c.dataDir)
	if err != nil {
		return err
	}
	defer parent.Close()
	return c.sync(parent)
}

func (c *cluster) sync(file *os.File) error {
	if c.ephemeral {
		return nil
	}
	return file.Sync()
}

// launch starts a postmaster and waits until it is ready, which includes any crash recovery.
func (c *cluster) launch(ctx context.Context) (*process, error) {
	lock, err := c.awaitVacancy(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := c.removeStalePIDFiles(); err != nil {
		return nil, err
	}
	args := []string{"-c", "cluster_name=" + clusterName, "-c", "listen_addresses=", "-p", port, "-k", `"` + c.socketDir + `"`}
	if c.ephemeral {
		// Parallel tests each hold a pool.
		args = append(args, "-c", "fsync=off", "-c", "full_page_writes=off", "-c", "max_connections=400")
	}
	postmaster, err := c.spawn("postgres", c.path(), lock, args)
	if err != nil {
		return nil, err
	}
	for {
		if status := readPIDFile(c.path()); status.ready && status.pid == postmaster.cmd.Process.Pid {
			return postmaster, nil
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), postmaster.stop())
		case <-postmaster.done:
			return nil, postmaster.failure()
		case <-time.After(pollInterval):
		}
	}
}

// close gives back whatever open took. No process of the cluster may still be running.
func (c *cluster) close() error {
	var errs []error
	for _, folder := range c.scratch {
		errs = append(errs, folder.remove())
	}
	errs = append(errs, c.programs.close())
	if c.claim != nil {
		errs = append(errs, c.claim.Close())
	}
	return errors.Join(errs...)
}
