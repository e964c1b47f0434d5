//go:build unix

package local

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// ownerVariable turns the test binary into a process that owns a server. It names the data folder, or is "temporary".
const ownerVariable = "AGENTDEX_TEST_OWNER"

// jobVariable turns the test binary into a process that does one job, with the path in its argument.
const jobVariable, jobURLVariable = "AGENTDEX_TEST_JOB", "AGENTDEX_TEST_JOB_URL"

func TestMain(m *testing.M) {
	var err error
	switch job, dataDir := os.Getenv(jobVariable), os.Getenv(ownerVariable); {
	case job == "backup":
		err = Backup(context.Background(), os.Getenv(jobURLVariable), os.Args[1])
	case job == "restore":
		err = Restore(context.Background(), os.Getenv(jobURLVariable), os.Args[1])
	case job == "draft":
		if _, err = newWatchedDraft(os.Args[1]); err == nil {
			_, err = io.Copy(io.Discard, os.Stdin)
		}
	case dataDir != "":
		err = own(dataDir)
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// own prints the server's URL, then a line for each Ctrl-C, and stops when its input ends.
func own(dataDir string) (err error) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	var server *Server
	if dataDir == "temporary" {
		server, err = Temporary(context.Background(), nil)
	} else {
		server, err = Start(context.Background(), Options{DataDir: dataDir})
	}
	if err != nil {
		return err
	}
	fmt.Println(server.URL())
	go func() { fmt.Println(<-interrupts) }()
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, server.Stop())
}

// home is a folder, and a user who can write in it and run the test binary.
type home struct {
	dir, binary string
	user        account
}

// forEachUser runs a test as this user and, where that is root, as an ordinary one too.
func forEachUser(t *testing.T, test func(*testing.T, home)) {
	binary := must(os.Executable())(t)
	t.Run("this user", func(t *testing.T) { test(t, home{dir: openDir(t), binary: binary}) })
	if os.Geteuid() != 0 {
		return
	}
	t.Run("ordinary user", func(t *testing.T) {
		h := home{dir: openDir(t), binary: filepath.Join(openDir(t), "owner"), user: must(accountFor(""))(t)}
		check(t, os.WriteFile(h.binary, must(os.ReadFile(binary))(t), 0o755))
		check(t, os.Chmod(h.binary, 0o755))
		check(t, h.user.own(h.dir))
		test(t, h)
	})
}

// openDir returns a folder with a short path that every user can enter.
func openDir(t *testing.T) string {
	dir := must(os.MkdirTemp("/tmp", "local-"))(t)
	check(t, os.Chmod(dir, 0o755))
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
}

type owner struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func (h home) startOwner(t *testing.T, dataDir string) owner {
	t.Helper()
	cmd := exec.Command(h.binary)
	h.user.adopt(cmd)
	cmd.Dir, cmd.Env = h.dir, append(os.Environ(), ownerVariable+"="+dataDir, "TMPDIR="+h.dir)
	o := owner{cmd, must(cmd.StdinPipe())(t), bufio.NewReader(must(cmd.StdoutPipe())(t))}
	check(t, cmd.Start())
	t.Cleanup(func() { _ = o.stop() })
	return o
}

func (o owner) line() string {
	line, _ := o.output.ReadString('\n')
	return strings.TrimSpace(line)
}

func (o owner) url(t *testing.T) string {
	t.Helper()
	line := o.line()
	if !strings.HasPrefix(line, "postgres://") {
		t.Fatalf("the owner did not start: %s\n%s", line, must(io.ReadAll(o.output))(t))
	}
	return line
}

func (o owner) stop() error { return errors.Join(o.input.Close(), o.Wait()) }

func (o owner) signalGroup(t *testing.T, signal syscall.Signal) {
	t.Helper()
	check(t, syscall.Kill(-o.Process.Pid, signal))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func startServer(t *testing.T, dataDir string) *Server {
	t.Helper()
	server := must(Start(t.Context(), Options{DataDir: dataDir, Ephemeral: true}))(t)
	t.Cleanup(func() { check(t, server.Stop()) })
	return server
}

// query runs statements, and returns the last one's first value as text.
func query(t *testing.T, url, statements string) string {
	t.Helper()
	conn := must(pgx.Connect(t.Context(), url))(t)
	defer conn.Close(t.Context())
	results := must(conn.PgConn().Exec(t.Context(), statements).ReadAll())(t)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

func wantValue(t *testing.T, url, statements, want string) {
	t.Helper()
	if got := query(t, url, statements); got != want {
		t.Errorf("%s: got %q, want %q", statements, got, want)
	}
}
