package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/agentdex-project/agentdex/cli"
)

// version is set by the release build, or else by main.
var version string

const (
	// sourceVersion stands for a build that has no tag or commit, as under go run.
	sourceVersion = "0.0.0-source"
	// buildIDWithin is how far into an executable the Go linker puts its build ID, a hash of all that went in.
	buildIDWithin = 32 << 10
)

type versionCommand struct{}

func (versionCommand) Run(streams *cli.Streams) error {
	_, err := fmt.Fprintf(streams.Out, "agentdex %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

// builtVersion returns the best name for this build that the executable holds.
func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if recorded := recordedVersion(info); recorded != "" {
			return recorded
		}
	}
	hash, err := executableHash()
	if err != nil {
		return sourceVersion
	}
	return fmt.Sprintf("%s+build.%.6x", sourceVersion, hash)
}

// recordedVersion returns the module's version, or else the commit, or "" where the go command recorded neither.
func recordedVersion(info *debug.BuildInfo) string {
	if number, ok := strings.CutPrefix(info.Main.Version, "v"); ok {
		return number
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["vcs.revision"] == "" {
		return ""
	}
	commit := fmt.Sprintf("0.0.0-%.12s", settings["vcs.revision"])
	if settings["vcs.modified"] == "true" {
		return commit + "+dirty"
	}
	return commit
}

// executableHash tells two builds apart by their build IDs.
func executableHash() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.CopyN(hash, file, buildIDWithin)
	return hash.Sum(nil), err
}
