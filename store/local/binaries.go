package local

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const oldestMajor = 15

// usualFolders are where packages put binaries that are not on PATH.
var usualFolders = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin", `C:\Program Files\PostgreSQL\*\bin`,
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// need describes the Postgres program that a job calls for.
type need struct {
	program string
	// major is the version wanted, or 0 for the newest supported one.
	major int
	// orNewer accepts the nearest later version where major is not installed.
	orNewer bool
	// prepare, if set, makes a trial run happen as the real one will.
	prepare func(*exec.Cmd)
}

// installation is a folder of Postgres programs.
type installation struct {
	bin     string
	major   int
	release func() error
}

func (i installation) close() error {
	if i.release == nil {
		return nil
	}
	return i.release()
}

// finder looks for programs in folders, and downloads them where there are none.
type finder struct {
	folders  []string
	provider embeddedpostgres.BinaryProvider
	log      *slog.Logger
}

func systemFinder(log *slog.Logger) finder {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range usualFolders {
		matches, _ := filepath.Glob(pattern) // The patterns are well formed.
		folders = append(folders, matches...)
	}
	return finder{folders: folders, provider: downloadProvider(), log: log}
}

func (f finder) find(ctx context.Context, n need) (installation, error) {
	if fitting := f.installed(ctx, n); len(fitting) > 0 {
		byVersion := func(a, b installation) int { return cmp.Compare(a.major, b.major) }
		if n.major == 0 {
			return slices.MaxFunc(fitting, byVersion), nil
		}
		return slices.MinFunc(fitting, byVersion), nil
	}
	if ctx.Err() != nil {
		return installation{}, ctx.Err()
	}
	downloaded, err := f.download(ctx, n)
	if err != nil {
		version := strconv.Itoa(cmp.Or(n.major, oldestMajor))
		if n.major == 0 || n.orNewer {
			version += " or later"
		}
		return installation{}, fmt.Errorf("%s of version %s is not installed, and could not be downloaded (%w). Install it with %s",
			n.program, version, err, installCommand(n, runtime.GOOS))
	}
	return downloaded, nil
}

func (f finder) installed(ctx context.Context, n need) []installation {
	var fitting []installation
	tried := map[string]bool{}
	for _, folder := range f.folders {
		path, err := exec.LookPath(filepath.Join(folder, n.program))
		if err != nil || !filepath.IsAbs(path) {
			continue
		}
		// A link on PATH leads to the folder that has the other programs, unless it leads to a dispatcher.
		if target, err := filepath.EvalSymlinks(path); err == nil && filepath.Base(target) == filepath.Base(path) {
			path = target
		}
		bin := filepath.Dir(path)
		if tried[bin] {
			continue
		}
		tried[bin] = true
		if major, err := n.probe(ctx, bin); err == nil && n.accepts(major) {
			fitting = append(fitting, installation{bin: bin, major: major})
		}
	}
	return fitting
}

func (n need) accepts(major int) bool {
	if n.major == 0 {
		return major >= oldestMajor
	}
	return major == n.major || n.orNewer && major > n.major
}

// probe runs the program, which shows that its libraries are there too, and returns its major version.
func (n need) probe(ctx context.Context, bin string) (int, error) {
	cmd := exec.CommandContext(ctx, filepath.Join(bin, n.program), "--version")
	if n.prepare != nil {
		n.prepare(cmd)
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%s does not run: %w: %s", cmd.Path, err, output)
	}
	match := versionPattern.FindSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("%s reports no version", cmd.Path)
	}
	return strconv.Atoi(string(match[1]))
}

func installCommand(n need, goos string) string {
	major := cmp.Or(n.major, newestMajor)
	switch {
	case goos == "darwin":
		return fmt.Sprintf("`brew install postgresql@%d`", major)
	case goos == "windows":
		return fmt.Sprintf("`winget install PostgreSQL.PostgreSQL.%d`", major)
	case n.major == 0:
		return "`apt install postgresql` or `dnf install postgresql-server`"
	case n.program == "postgres":
		return fmt.Sprintf("`apt install postgresql-%d` or `dnf install postgresql%[1]d-server`", major)
	default:
		return fmt.Sprintf("`apt install postgresql-client-%d` or `dnf install postgresql%[1]d`", major)
	}
}
