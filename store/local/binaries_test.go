//go:build unix

package local

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// fakeInstallation makes dir/bin with a postgres that only reports its version.
func fakeInstallation(t *testing.T, dir string, major int) string {
	bin := filepath.Join(dir, "bin")
	check(t, os.MkdirAll(bin, 0o700))
	script := fmt.Sprintf("#!/bin/sh\necho 'postgres (PostgreSQL) %d.2 (Debian)'\n", major)
	check(t, os.WriteFile(filepath.Join(bin, "postgres"), []byte(script), 0o700))
	return bin
}

func TestInstalledVersionIsChosenToFit(t *testing.T) {
	f := finder{}
	for _, major := range []int{14, 18, 15, 17} {
		f.folders = append(f.folders, fakeInstallation(t, t.TempDir(), major))
	}
	for name, tc := range map[string]struct {
		need need
		want int
	}{
		"new data takes the newest":       {need{}, 18},
		"old data takes its own":          {need{major: 15}, 15},
		"a client takes the server's":     {need{major: 17, orNewer: true}, 17},
		"or else the nearest newer one's": {need{major: 16, orNewer: true}, 17},
	} {
		tc.need.program = "postgres"
		if got := must(f.find(t.Context(), tc.need))(t).major; got != tc.want {
			t.Errorf("%s: got %d, want %d", name, got, tc.want)
		}
	}
}

func TestAlteredDownloadIsRefusedAndTheInstallCommandNamed(t *testing.T) {
	asked := make(chan string, 8)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		fmt.Fprint(w, "not the pinned archive")
	}))
	defer mirror.Close()
	f := finder{system: debian, log: slog.New(slog.DiscardHandler), provider: embeddedpostgres.DownloadProvider{BaseURL: mirror.URL, CacheDir: t.TempDir()}}

	_, err := f.find(t.Context(), need{program: "pg_dump", major: 16, orNewer: true})
	wantError(t, err, "pg_dump of version 16 or later", "SHA-256 mismatch", " install postgresql")
	if path := <-asked; !strings.HasPrefix(path, "/"+string(embeddedpostgres.V16)+"/postgresql-16.") {
		t.Errorf("the mirror was asked for %s", path)
	}
}

func TestDownloadRunsAsTheAccountAndIsReleased(t *testing.T) {
	cache, released := openDir(t), false
	check(t, os.Chmod(cache, 0o700))
	private := embeddedpostgres.ProviderFunc(func(context.Context, embeddedpostgres.BinaryRequest) (*embeddedpostgres.Installation, error) {
		dir := filepath.Join(cache, "entry", "postgresql")
		fakeInstallation(t, dir, newestMajor)
		return &embeddedpostgres.Installation{Dir: dir, Release: func() error { released = true; return nil }}, nil
	})
	f := finder{log: slog.New(slog.DiscardHandler), provider: sharedProvider(private, cache)}

	found := must(f.find(t.Context(), need{program: "postgres", prepare: must(accountFor(""))(t).adopt}))(t)
	check(t, found.close())
	if found.major != newestMajor || !released {
		t.Errorf("major %d, released %t", found.major, released)
	}
}

func TestImageHasAClientForEachSupportedServer(t *testing.T) {
	words := strings.Fields(string(must(os.ReadFile("../../Dockerfile"))(t)))
	for major := oldestMajor; major <= newestMajor; major++ {
		if name := fmt.Sprint("postgresql-client-", major); !slices.Contains(words, name) {
			t.Errorf("the Dockerfile does not install %s", name)
		}
	}
}
