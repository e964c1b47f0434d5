//go:build unix

package local

import (
	"errors"
	"os"
	"path/filepath"
)

// newWatchedDraft makes the file in a scratch folder, whose janitor outlives this process.
func newWatchedDraft(dir string) (draft, error) {
	folder, err := newScratch(dir)
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		return draft{}, cause.Err
	}
	if err != nil {
		return draft{}, err
	}
	file, err := os.OpenFile(filepath.Join(folder.path, "unfinished-backup"), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return draft{}, errors.Join(err, folder.remove())
	}
	name := func(path string) error {
		// A link cannot replace a file that appeared meanwhile. Some file systems have no links.
		if os.Link(file.Name(), path) == nil {
			return nil
		}
		if err := refuseExisting(path); err != nil {
			return err
		}
		return os.Rename(file.Name(), path)
	}
	return draft{file: file, name: name, close: func() error { return errors.Join(file.Close(), folder.remove()) }}, nil
}
