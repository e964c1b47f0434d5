//go:build unix

package local

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

func linux(osRelease string) system {
	return system{goos: "linux", families: distributionFamilies(osRelease), musl: strings.Contains(osRelease, "alpine")}
}

var debian = linux("ID=debian\n")

func offline(t *testing.T) embeddedpostgres.BinaryProvider {
	return embeddedpostgres.DownloadProvider{CacheDir: t.TempDir(), Offline: true}
}

func TestRemedyFitsTheSystem(t *testing.T) {
	server, dump := need{program: "postgres"}, need{program: "pg_dump", major: 16}
	for name, tc := range map[string]struct {
		system system
		need   need
		want   string
	}{
		"Ubuntu":       {linux("VERSION_ID=\"22.04\"\nID=ubuntu\nID_LIKE=debian\n"), server, ".sh && apt install postgresql-18`"},
		"Mint":         {linux("ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n"), dump, ".sh && apt install postgresql-client-16`"},
		"Rocky":        {linux("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n"), server, "redhat/), then run `dnf install postgresql18-server`"},
		"Amazon Linux": {linux("ID=\"amzn\"\nID_LIKE=\"fedora\"\n"), dump, "Install it with `dnf install postgresql16`"},
		"Alpine":       {linux("ID=alpine\n"), server, "`apk add postgresql`"},
		"Alpine, dump": {linux("ID=alpine\n"), dump, "`apk add postgresql16-client`"},
		"unknown":      {linux(""), server, "Install PostgreSQL 18"},
		"macOS":        {system{goos: "darwin"}, dump, "`brew install postgresql@16`"},
	} {
		got := tc.system.remedy(tc.need)
		if !strings.Contains(got, tc.want) || strings.Contains(got, "conda-forge") == tc.system.musl {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOldPostgresAndADownloadThatCannotRunAreBothExplained(t *testing.T) {
	for name, tc := range map[string]struct {
		system        system
		program, want string
	}{
		"old glibc": {debian, "#!/bin/sh\necho \"version GLIBC_2.36 not found\" >&2; exit 1", "needs glibc 2.36 or later"},
		"no loader": {linux("ID=alpine"), "#!/lib/absent-loader\n", "musl 1.2.4 or later"},
		"old macOS": {system{goos: "darwin"}, "#!/bin/sh\necho 'dyld: Symbol not found' >&2; exit 134", "needs macOS 15 or later"},
	} {
		t.Run(name, func(t *testing.T) {
			old, downloaded := fakeInstallation(t, t.TempDir(), 14), fakeInstallation(t, t.TempDir(), newestMajor)
			check(t, os.WriteFile(filepath.Join(downloaded, "postgres"), []byte(tc.program), 0o700))
			f := onlyIn(t, old)
			f.system = tc.system
			f.provider = embeddedpostgres.ProviderFunc(func(context.Context, embeddedpostgres.BinaryRequest) (*embeddedpostgres.Installation, error) {
				return &embeddedpostgres.Installation{Dir: filepath.Dir(downloaded)}, nil
			})
			wanted := need{program: "postgres"}
			_, err := f.find(t.Context(), wanted)
			wantError(t, err, "version 15 or later", "found only version 14 in ", tc.want, tc.system.remedy(wanted))
		})
	}
}
