package local

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// newDraft makes a file with no name, of which even a power cut leaves nothing, where the file system has such files.
func newDraft(dir string) (draft, error) {
	file, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o600)
	if err != nil {
		return newWatchedDraft(dir)
	}
	handle := fmt.Sprintf("/proc/self/fd/%d", file.Fd())
	if _, err := os.Stat(handle); err != nil {
		_ = file.Close() // Nothing was written.
		return newWatchedDraft(dir)
	}
	name := func(path string) error {
		return unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}
	return draft{file: file, name: name, close: file.Close}, nil
}
