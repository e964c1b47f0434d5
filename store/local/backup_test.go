//go:build unix

package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBackupRoundTrip(t *testing.T) {
	source, target := startServer(t, t.TempDir()).URL(), startServer(t, t.TempDir()).URL()
	query(t, source, `
		CREATE ROLE only_here;
		CREATE TABLE cards (id bigserial PRIMARY KEY, name text, body bytea);
		INSERT INTO cards (name, body) SELECT '날씨 ' || n, sha256(n::text::bytea) || '\x00ff' FROM generate_series(1, 5000) n;
		ALTER TABLE cards OWNER TO only_here`)
	const digest = "SELECT md5(string_agg(cards::text, '' ORDER BY id)) FROM cards"
	dir := t.TempDir()
	file := filepath.Join(dir, "-registry backup")

	check(t, Backup(t.Context(), source+"&pool_max_conns=3", file))
	if mode := must(os.Stat(file))(t).Mode().Perm(); mode != 0o600 {
		t.Errorf("the backup has mode %o", mode)
	}
	wantError(t, Backup(t.Context(), source, file), "already exists")
	wantError(t, Backup(t.Context(), source, filepath.Join(dir, "missing", "file")), "folder that exists")
	if entries := must(os.ReadDir(dir))(t); len(entries) != 1 {
		t.Errorf("files left aside: %v", entries)
	}

	whole, damaged := must(os.ReadFile(file))(t), filepath.Join(dir, "damaged")
	for content, want := range map[string]string{"": "not a backup", "SELECT 1;": "not a backup", string(whole[:len(whole)/2]): "nothing was restored"} {
		check(t, os.WriteFile(damaged, []byte(content), 0o600))
		wantError(t, Restore(t.Context(), target, damaged), want)
	}

	check(t, Restore(t.Context(), target, file))
	wantError(t, Restore(t.Context(), target, file), "already holds tables", "--data-dir")
	wantValue(t, target, digest, query(t, source, digest))
	wantValue(t, target, "INSERT INTO cards DEFAULT VALUES RETURNING id", "5001")
}

func TestBackupSignsInWithThePasswordOfTheURL(t *testing.T) {
	dataDir := t.TempDir()
	server := startServer(t, dataDir)
	query(t, server.URL(), "ALTER ROLE "+superuser+" PASSWORD 'p@ss word'")
	check(t, server.Stop())
	check(t, os.WriteFile(filepath.Join(dataDir, clusterFolder, "pg_hba.conf"), []byte("local all all scram-sha-256\n"), 0o600))
	url, file := startServer(t, dataDir).URL(), filepath.Join(t.TempDir(), "backup")

	wantError(t, Backup(t.Context(), url, file), "cannot reach the database")
	check(t, Backup(t.Context(), strings.Replace(url, "@", ":p%40ss%20word@", 1), file))
}

func TestPasswordStaysOffTheCommandLine(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://app:s%2Fcret@db.example:6432/registry?sslmode=require":   "postgres://app@db.example:6432/registry?sslmode=require",
		"postgresql://app@[::1]/registry?password=s%2Fcret&pool_max_conns=4": "postgres://app@[::1]/registry",
		"postgres://app:s%2Fcret@a.example:1,b.example:2/registry":           "postgres://app@a.example:1,b.example:2/registry",
		"postgres:///registry?host=%2Frun%2Fa%20b&pass%77ord=s%2Fcret":       "postgres:///registry?host=%2Frun%2Fa%20b",
	} {
		if db := must(splitURL(url))(t); db.publicURL != want || db.password != "s/cret" {
			t.Errorf("%s: got %+v, want %s", url, db, want)
		}
	}
	for _, url := range []string{"host=db.example password=secret", "postgres://app:secret@db.example:port/", "postgres://db.example/?sslpassword=secret"} {
		if _, err := splitURL(url); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want a refusal without the secret", url, err)
		}
	}
}
