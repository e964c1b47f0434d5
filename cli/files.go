package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/agentdex-project/agentdex/card"
)

// standardStream names standard input or output in place of a file.
const standardStream = "-"

// No top-level domain is among these extensions.
var fileLike = regexp.MustCompile(`(?i)^([./~]|[a-z]:[\\/])|\\|^[^/]*\.(json[5cl]?|jwks?|ya?ml|txt|[ct]sv|xlsx?|list|bak)$`)

// isFile tells a file from a domain or a URL. What can only have meant a file that is not there is
// misuse, so that a slip of the keyboard does not become a request.
func isFile(argument string) (bool, error) {
	if argument == standardStream {
		return true, nil
	}
	info, err := os.Stat(argument)
	switch {
	case err == nil && info.IsDir():
		return false, misusef("%s is a folder: name a file in it, or write a host as https://HOST", argument)
	case err == nil:
		return true, nil
	case strings.Contains(argument, "://"):
		return false, nil
	}
	first, _, _ := strings.Cut(argument, "/")
	_, folderErr := os.Stat(first)
	isBareWord := !strings.ContainsAny(first, ".:。．｡") && first != "localhost"
	looksLikePath := fileLike.MatchString(argument) || folderErr == nil || isBareWord
	if argument != "" && looksLikePath {
		return false, misusef("there is no file %s: check the path, or write a host as https://HOST", card.Mask(argument))
	}
	return false, nil
}

func inputName(path string) string {
	if path == standardStream {
		return "standard input"
	}
	return path
}

// readAtMost stops one byte past a limit, which is enough to tell that it was passed.
func (s *Streams) readAtMost(path string, limit int64) ([]byte, error) {
	in := s.In
	if path != standardStream {
		file, err := os.Open(path)
		if err != nil {
			return nil, Misuse(err)
		}
		defer file.Close()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	return data, Misuse(err)
}

// readSmall reads a key, a key set or credentials.
func (s *Streams) readSmall(path string) ([]byte, error) {
	data, err := s.readAtMost(path, card.MaxBytes)
	if len(data) > card.MaxBytes {
		return nil, misusef("%s is larger than the limit of 1 MiB: check that it is the right file", inputName(path))
	}
	return data, err
}

// draftIn names a hidden place in a folder, from which a rename into that folder is atomic.
func draftIn(folder string) string {
	return filepath.Join(folder, ".agentdex-"+rand.Text()[:10]+".tmp")
}

// replaceFile leaves either the whole of what write produces, or what was there before.
// It keeps a file's permissions, and the links that lead to it.
func replaceFile(path string, write func(io.Writer) error) error {
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !existing.Mode().IsRegular():
		return misusef("%s is not a regular file: name a file, or - for standard output", path)
	default:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	draft := draftIn(filepath.Dir(path))
	defer os.Remove(draft)
	permissions := fs.FileMode(0o644)
	if existing != nil {
		permissions = existing.Mode().Perm()
	}
	if err := createFile(draft, permissions, write); err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == draft {
			return fmt.Errorf("write %s: %w", path, failure.Err)
		}
		return err
	}
	if existing != nil {
		// The umask may have taken away what a web server needs to read it.
		if err := os.Chmod(draft, permissions); err != nil {
			return err
		}
	}
	return os.Rename(draft, path)
}

// createFile writes a file that does not exist yet, and removes it where that fails.
func createFile(path string, permissions fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		_ = os.Remove(path)
		return err
	}
	return nil
}

func writeBytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func sameFile(a, b string) bool {
	if filepath.Clean(a) == filepath.Clean(b) {
		return true
	}
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
