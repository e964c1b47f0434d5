package local

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// system is what decides how Postgres is installed on a machine.
type system struct {
	goos string
	// families holds the ID and ID_LIKE of a Linux distribution.
	families []string
	musl     bool
}

func thisSystem() system {
	release, _ := os.ReadFile("/etc/os-release")  // Without it, the advice is general.
	loaders, _ := filepath.Glob("/lib/ld-musl-*") // The pattern is well formed.
	return system{goos: runtime.GOOS, families: distributionFamilies(string(release)), musl: len(loaders) > 0}
}

func distributionFamilies(osRelease string) []string {
	var families []string
	for line := range strings.Lines(osRelease) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if name == "ID" || name == "ID_LIKE" {
			families = append(families, strings.Fields(strings.Trim(value, `"'`))...)
		}
	}
	return families
}

func (s system) is(family string) bool { return slices.Contains(s.families, family) }

// buildRequirement says what the downloaded builds need, as their publisher states it.
func (s system) buildRequirement() string {
	switch s.goos {
	case "darwin":
		return "macOS 15 or later"
	case "windows":
		return "the Microsoft Visual C++ runtime"
	default:
		return "glibc 2.36 or later, or Alpine with musl 1.2.4 or later"
	}
}

// remedy says how to install a program. It names a version, since a distribution's default may be too old.
func (s system) remedy(n need) string {
	major := cmp.Or(n.major, newestMajor)
	advice := s.packageAdvice(n, major)
	// conda-forge builds for systems far older than the download does, but not for musl.
	if s.goos == "windows" || s.musl {
		return advice
	}
	return fmt.Sprintf("%s. On a system too old for that, run `micromamba create -p FOLDER -c conda-forge postgresql=%d` and put FOLDER/bin on PATH",
		advice, major)
}

func (s system) packageAdvice(n need, major int) string {
	choose := func(server, client string) string {
		if n.program == "postgres" {
			return fmt.Sprintf(server, major)
		}
		return fmt.Sprintf(client, major)
	}
	switch {
	case s.goos == "darwin":
		return fmt.Sprintf("Install it with `brew install postgresql@%d`, or with Postgres.app", major)
	case s.goos == "windows":
		return fmt.Sprintf("Install it with `winget install PostgreSQL.PostgreSQL.%d`", major)
	case s.is("debian") || s.is("ubuntu"):
		return "Install it from PostgreSQL's own repository with `apt install postgresql-common && " +
			"/usr/share/postgresql-common/pgdg/apt.postgresql.org.sh && apt install " + choose("postgresql-%d", "postgresql-client-%d") + "`"
	case s.is("amzn"):
		return "Install it with `dnf install " + choose("postgresql%d-server", "postgresql%d") + "`"
	case s.is("rhel") || s.is("fedora"):
		return "Add PostgreSQL's own repository (https://www.postgresql.org/download/linux/redhat/), then run `dnf install " +
			choose("postgresql%d-server", "postgresql%d") + "`"
	case s.is("alpine") && n.major == 0:
		return "Install it with `apk add postgresql`, on Alpine 3.17 or later"
	case s.is("alpine"):
		return "Install it with `apk add " + choose("postgresql%d", "postgresql%d-client") + "`, on a release of Alpine that has that version"
	default:
		return fmt.Sprintf("Install PostgreSQL %d (https://www.postgresql.org/download/), and put its programs on PATH", major)
	}
}
