package local

import (
	"fmt"
	"os"
	"path/filepath"
)

// draft is a private file that disappears however this process ends, unless it has been given a name.
type draft struct {
	file *os.File
	// name makes the file appear at a path. It fails where one exists.
	name  func(path string) error
	close func() error
}

// publish gives a draft its name, durably.
func publish(d draft, path string) error {
	if err := d.file.Sync(); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := d.name(path); err != nil {
		if err := refuseExisting(path); err != nil {
			return err
		}
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		defer folder.Close()
		_ = folder.Sync() // Not every system can sync a folder.
	}
	return nil
}
