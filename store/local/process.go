//go:build unix

package local

import (
	"bufio"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// tether becomes the program, leaving a watcher in its process group. The watcher's read of descriptor 3 ends when
// agentdex closes the other end or dies. INT asks Postgres for a fast shutdown; TERM ends a program that has no
// handlers yet and inherited an ignored INT. The watcher is orphaned, as Postgres takes any child for a backend.
const tether = `( (trap '' INT TERM; read _ <&3; kill -TERM 0; kill -INT 0) >/dev/null 2>&1 & ); exec "$@" 3<&-`

// handedFolder reaches the folder that is open as descriptor 4, whatever the permissions of the folders above it.
const handedFolder = "/proc/self/fd/4"

// stopPatience is how long a shutdown checkpoint may take.
const stopPatience = time.Minute

// process is a Postgres program that cannot outlive this one.
type process struct {
	name     string
	cmd      *exec.Cmd
	lifeline *os.File
	done     chan struct{}

	lastLines []string
}

// spawn runs a program on the cluster in dir. It gets a session of its own, out of reach of the terminal's Ctrl-C.
func (c *cluster) spawn(program, dir string, lock *os.File, args []string) (*process, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if c.hidden {
		dir = handedFolder
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	output, sink, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	defer sink.Close()

	cmd := exec.Command("/bin/sh", "-c", tether, "watcher", filepath.Join(c.programs.bin, program), "-D", dir)
	cmd.Args = append(cmd.Args, args...)
	c.account.adopt(cmd)
	cmd.Stderr = sink
	cmd.ExtraFiles = []*os.File{watched, folder, lock}
	for _, s := range c.scratch {
		cmd.ExtraFiles = append(cmd.ExtraFiles, s.hold)
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", program, err), lifeline.Close(), output.Close())
	}
	p := &process{name: program, cmd: cmd, lifeline: lifeline, done: make(chan struct{})}
	go p.await(output, c.log)
	return p, nil
}

func (p *process) await(output *os.File, log *slog.Logger) {
	var relay sync.WaitGroup
	relay.Go(func() { p.relay(output, log) })
	_ = p.cmd.Wait() // The outcome is read from ProcessState.
	_ = p.lifeline.Close()
	// The backends of a killed postmaster may keep the pipe open.
	_ = output.SetReadDeadline(time.Now().Add(time.Second))
	relay.Wait()
	close(p.done)
}

// relay logs what the program prints, and keeps the end of it to explain a failure.
func (p *process) relay(output *os.File, log *slog.Logger) {
	const keptLines = 8
	defer output.Close()
	for reader := bufio.NewReader(output); ; {
		text, _, err := reader.ReadLine()
		if err != nil {
			return
		}
		line := string(text)
		if strings.HasPrefix(line, "PANIC") || strings.Contains(line, "was terminated by signal") {
			log.Error("postgres", "line", line)
		} else {
			log.Debug("postgres", "line", line)
		}
		p.lastLines = append(p.lastLines[max(0, len(p.lastLines)-keptLines+1):], line)
	}
}

// failure describes how the program ended. The caller must have waited for done.
func (p *process) failure() error {
	return fmt.Errorf("%s ended (%s): %s", p.name, p.cmd.ProcessState, strings.Join(p.lastLines, "\n"))
}

func (p *process) stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGINT) // It may have ended already.
	_ = p.lifeline.Close()
	select {
	case <-p.done:
		return nil
	case <-time.After(stopPatience):
		_ = p.cmd.Process.Signal(syscall.SIGQUIT)
		<-p.done
		return fmt.Errorf("%s did not stop within %s and was aborted; the next start recovers its data", p.name, stopPatience)
	}
}

// childEnv leaves out this process's secrets, and the PG variables that would change what the server does.
func childEnv() []string {
	env := []string{"LC_ALL=C"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "LOCALE_ARCHIVE"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
