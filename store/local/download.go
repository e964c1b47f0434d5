package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const newestMajor = 18

// mirrorVariable names a mirror for the download, laid out as VERSION/ARCHIVE.
const mirrorVariable = "AGENTDEX_POSTGRES_MIRROR"

// releases are the builds whose SHA-256 the library pins.
var releases = map[int]embeddedpostgres.PostgresVersion{
	15: embeddedpostgres.V15, 16: embeddedpostgres.V16, 17: embeddedpostgres.V17, 18: embeddedpostgres.V18,
}

func downloadProvider(log *slog.Logger) embeddedpostgres.ProviderFunc {
	return func(ctx context.Context, request embeddedpostgres.BinaryRequest) (*embeddedpostgres.Installation, error) {
		cache, err := cacheFolder()
		if err != nil {
			return nil, err
		}
		removeAbandoned(cache)
		provider := embeddedpostgres.DownloadProvider{
			BaseURL:  os.Getenv(mirrorVariable),
			CacheDir: cache,
			Client:   &http.Client{Transport: transfer{log: log, patience: 30 * time.Second, interval: 2 * time.Second}},
		}
		if os.Geteuid() == 0 {
			return sharedProvider(provider, cache)(ctx, request)
		}
		return provider.Acquire(ctx, request)
	}
}

func cacheFolder() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/cache/agentdex-postgres", nil
	}
	base, err := os.UserCacheDir()
	return filepath.Join(base, "embedded-postgres", "v2"), err
}

// removeAbandoned deletes the temporary files of downloads that were killed. A live one writes far more often than hourly.
func removeAbandoned(cache string) {
	entries, _ := os.ReadDir(cache) // There may be no cache yet.
	for _, entry := range entries {
		temporary := strings.HasPrefix(entry.Name(), ".download-") || strings.HasPrefix(entry.Name(), ".install-")
		if info, err := entry.Info(); temporary && err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name())) // The next download tries again.
		}
	}
}

// sharedProvider lets the account that stands in for root run what root downloads, which the library keeps private.
func sharedProvider(provider embeddedpostgres.BinaryProvider, cache string) embeddedpostgres.ProviderFunc {
	return func(ctx context.Context, request embeddedpostgres.BinaryRequest) (*embeddedpostgres.Installation, error) {
		acquired, err := provider.Acquire(ctx, request)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(os.Chmod(cache, 0o755), filepath.WalkDir(filepath.Dir(acquired.Dir), makeReadable)); err != nil {
			return nil, errors.Join(err, installation{release: acquired.Release}.close())
		}
		return acquired, nil
	}
}

func makeReadable(path string, entry fs.DirEntry, err error) error {
	if err != nil || entry.Type() == fs.ModeSymlink {
		return err
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	if info.Mode()&0o100 != 0 {
		return os.Chmod(path, 0o755)
	}
	return os.Chmod(path, 0o644)
}

// download words its errors to follow "PROGRAM is not installed, and".
func (f finder) download(ctx context.Context, n need) (installation, error) {
	major := cmp.Or(n.major, newestMajor)
	release, ok := releases[major]
	if !ok {
		return installation{}, fmt.Errorf("only versions %d to %d can be downloaded", oldestMajor, newestMajor)
	}
	f.log.Info("no fitting Postgres is installed; using a downloaded one, which is fetched the first time", "version", release)
	acquired, err := f.provider.Acquire(ctx, embeddedpostgres.BinaryRequest{Version: release, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return installation{}, fmt.Errorf("it could not be downloaded (%w)", err)
	}
	found := installation{need: n, bin: filepath.Join(acquired.Dir, "bin"), release: acquired.Release}
	if found.major, err = n.probe(ctx, found.bin); err != nil {
		err = fmt.Errorf("the downloaded one, which needs %s, does not run here (%w)", f.system.buildRequirement(), err)
		return installation{}, errors.Join(err, found.close())
	}
	return found, nil
}
