package local

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// newDraft makes a file that Windows deletes with its last handle.
func newDraft(dir string) (draft, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_EXCL | windows.FILE_FLAG_DELETE_ON_CLOSE
	file, err := os.OpenFile(filepath.Join(dir, ".agentdex-backup-"+rand.Text()), flags, 0o600)
	if err != nil {
		return draft{}, err
	}
	name := func(path string) error {
		if os.Link(file.Name(), path) == nil {
			return nil
		}
		return copyToNew(file, path)
	}
	return draft{file: file, name: name, close: file.Close}, nil
}

// copyToNew is for file systems that have no links.
func copyToNew(from *os.File, path string) error {
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return err
	}
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err := errors.Join(err, to.Sync(), to.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
