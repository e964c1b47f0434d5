// Package local runs a private Postgres for as long as this process lives, and backs up any Postgres.
package local

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
)

// Options says where and how to run the server.
type Options struct {
	// DataDir gets a "postgres" subfolder and two lock files. It is read by ResolveDataDir.
	DataDir string
	// Ephemeral turns fsync off, for tests and the demo.
	Ephemeral bool
	// Log may be nil.
	Log *slog.Logger
}

// ResolveDataDir makes a folder's path absolute.
// For none, it returns the platform's usual place for this user's data, or the system's for root.
func ResolveDataDir(dataDir string) (string, error) {
	if dataDir != "" {
		return filepath.Abs(dataDir)
	}
	if os.Geteuid() == 0 {
		return "/var/lib/agentdex", nil
	}
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "agentdex"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no default data folder: %w. Name one with --data-dir", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "agentdex"), nil
	}
	return filepath.Join(home, ".local", "share", "agentdex"), nil
}
