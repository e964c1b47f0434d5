package local

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

// command prepares to run the program that is in bin.
func (n need) command(ctx context.Context, bin string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(bin, n.program), args...)
	if n.prepare != nil {
		n.prepare(cmd)
	}
	return cmd
}

// installation is a folder of Postgres programs, which was found for a need.
type installation struct {
	need    need
	bin     string
	major   int
	release func() error
}

func (i installation) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var complaint strings.Builder
	cmd := i.need.command(ctx, i.bin, args...)
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = &complaint
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("%s failed (%w): %s", i.need.program, err, strings.TrimSpace(complaint.String()))
	}
	return nil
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
	system   system
	log      *slog.Logger
}

func systemFinder(log *slog.Logger) finder {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range usualFolders {
		matches, _ := filepath.Glob(pattern) // The patterns are well formed.
		folders = append(folders, matches...)
	}
	return finder{folders: folders, provider: downloadProvider(log), system: thisSystem(), log: log}
}

func (f finder) find(ctx context.Context, n need) (installation, error) {
	installed := f.installed(ctx, n)
	fitting := slices.DeleteFunc(slices.Clone(installed), func(i installation) bool { return !n.accepts(i.major) })
	if len(fitting) > 0 {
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
	if err == nil {
		return downloaded, nil
	}
	if ctx.Err() != nil {
		return installation{}, ctx.Err()
	}
	return installation{}, fmt.Errorf("%s is not installed%s, and %w. %s", n, describeUnfit(installed), err, f.system.remedy(n))
}

func (n need) String() string {
	text := fmt.Sprintf("%s of version %d", n.program, cmp.Or(n.major, oldestMajor))
	if n.major == 0 || n.orNewer {
		return text + " or later"
	}
	return text
}

func describeUnfit(installed []installation) string {
	if len(installed) == 0 {
		return ""
	}
	var places []string
	for _, i := range installed {
		places = append(places, fmt.Sprintf("%d in %s", i.major, i.bin))
	}
	return " (found only version " + strings.Join(places, ", ") + ")"
}

// installed returns every copy of the program that runs, of whatever version.
func (f finder) installed(ctx context.Context, n need) []installation {
	var found []installation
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
		if major, err := n.probe(ctx, bin); err == nil {
			found = append(found, installation{need: n, bin: bin, major: major})
		}
	}
	return found
}

func (n need) accepts(major int) bool {
	if n.major == 0 || n.orNewer {
		return major >= cmp.Or(n.major, oldestMajor)
	}
	return major == n.major
}

// probe runs the program, which shows that its libraries are there too, and returns its major version.
func (n need) probe(ctx context.Context, bin string) (int, error) {
	cmd := n.command(ctx, bin, "--version")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, bytes.TrimSpace(output))
	}
	match := versionPattern.FindSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("%s reports no version", cmd.Path)
	}
	return strconv.Atoi(string(match[1]))
}
