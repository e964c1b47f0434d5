//go:build unix

package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const scratchPrefix = "agentdex-pg-"

// scratch is a private temporary folder. A janitor process removes it once agentdex and every Postgres
// process have closed their copies of hold, which the kernel does for them however they end.
type scratch struct {
	path    string
	hold    *os.File
	janitor *exec.Cmd
}

func newScratch(base string) (*scratch, error) {
	base, err := filepath.Abs(base)
	if err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp(base, scratchPrefix)
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w. Set TMPDIR to a writable one", err)
	}
	released, hold, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	defer released.Close()
	janitor := exec.Command("/bin/sh", "-c", `trap '' HUP INT TERM; read _; rm -rf -- "$1"`, "janitor", path)
	janitor.Stdin = released
	account{}.adopt(janitor)
	if err := janitor.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("the embedded Postgres needs a shell: %w", err), hold.Close(), os.Remove(path))
	}
	return &scratch{path: path, hold: hold, janitor: janitor}, nil
}

func (s *scratch) remove() error {
	if err := errors.Join(s.hold.Close(), s.janitor.Wait()); err != nil {
		return fmt.Errorf("remove %s: %w", s.path, err)
	}
	return nil
}
