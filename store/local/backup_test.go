//go:build unix

package local

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/migrations"
	"github.com/agentdex-project/agentdex/store"
	"github.com/agentdex-project/agentdex/store/schema"
)

// sampleRows fits every version of the schema. It has rows longer than a buffer, and text that looks like pg_restore's own.
const sampleRows = `
	INSERT INTO blocks (domain, reason, created_at) SELECT n || '.example', '날씨 ' || sha256(n::text::bytea), 'epoch' FROM generate_series(1, 3000) n;
	INSERT INTO delistings VALUES ('\.'), (E'a\n\\.\nCOPY public.blocks (domain) FROM stdin;'), ('');
	INSERT INTO trusted_keys SELECT n, decode(repeat('00ff', 16380 + n), 'hex'), true FROM generate_series(0, 9) n;
	INSERT INTO audit (at, actor, action, subject, detail, reason) SELECT 'epoch', 'a', 'b', n, '', '' FROM generate_series(1, 7) n;
	DELETE FROM audit WHERE id = 7;
	UPDATE feed SET head = 12;
	SELECT setval('agent_seq', 41);`

const sampleDigest = `SELECT md5(concat(
	(SELECT string_agg(domain || reason, '' ORDER BY domain COLLATE "C") FROM blocks),
	(SELECT string_agg(identity, '|' ORDER BY identity COLLATE "C") FROM delistings),
	(SELECT string_agg(key_set, '' ORDER BY domain COLLATE "C") FROM trusted_keys),
	(SELECT string_agg(id || subject, '' ORDER BY id) FROM audit),
	(SELECT string_agg(head::text, '') FROM feed)))`

const otherProgram = `
	CREATE TABLE invoices AS SELECT 'paid' AS state;
	CREATE SEQUENCE audit_id_seq;
	CREATE TABLE schema_migrations AS SELECT 1::bigint AS version, false AS dirty;`

const otherProgramState = `SELECT concat((SELECT m FROM schema_migrations m), (TABLE invoices), (SELECT is_called FROM audit_id_seq))`

func newDatabase(t *testing.T, server *Server, name string) string {
	query(t, server.URL(), "CREATE DATABASE "+name)
	return strings.Replace(server.URL(), "/postgres?", "/"+name+"?", 1)
}

func fillRegistry(t *testing.T, url string) string {
	check(t, store.Migrate(t.Context(), url))
	query(t, url, sampleRows)
	return url
}

// fillFirstRelease makes the tables as the first release did.
func fillFirstRelease(t *testing.T, url string) string {
	for _, name := range []string{"0001_agents", "0002_listings", "0003_curation"} {
		query(t, url, string(must(migrations.Files.ReadFile(name+".up.sql"))(t)))
	}
	query(t, url, sampleRows+`
		CREATE TABLE schema_migrations (version bigint PRIMARY KEY, dirty boolean NOT NULL);
		INSERT INTO schema_migrations VALUES (3, false)`)
	return url
}

func backUp(t *testing.T, url string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "backup")
	check(t, Backup(t.Context(), url, file))
	return file
}

// dumpWhole backs up as the first release did.
func dumpWhole(t *testing.T, bin, url string, args ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "backup")
	args = append(args, "--format=custom", "--no-owner", "--no-privileges", "--file="+file, url)
	if output, err := exec.Command(filepath.Join(bin, "pg_dump"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return file
}

func wantSameRegistry(t *testing.T, target, source string) {
	t.Helper()
	wantValue(t, target, sampleDigest, query(t, source, sampleDigest))
	wantValue(t, target, `SELECT nextval('agent_seq') || ' ' || nextval(pg_get_serial_sequence('audit', 'id'))`, "42 8")
	check(t, store.Migrate(t.Context(), target))
	const keys = `SELECT string_agg(conname || pg_get_constraintdef(oid), ',' ORDER BY conname) FROM pg_constraint
		WHERE contype <> 'n' AND conrelid IN ('versions'::regclass, 'listing_terms'::regclass)`
	wantValue(t, target, keys, query(t, source, keys))
}

func wantNoTables(t *testing.T, url string) {
	t.Helper()
	wantValue(t, url, `SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace`, "0")
}

func TestBackupRoundTrip(t *testing.T) {
	server := startServer(t, t.TempDir())
	source, target := fillRegistry(t, server.URL()), newDatabase(t, server, "target")
	query(t, source, `CREATE ROLE only_here; ALTER TABLE blocks OWNER TO only_here`)
	dir := t.TempDir()
	file := filepath.Join(dir, "-registry backup")

	check(t, Backup(t.Context(), source, file))
	if mode := must(os.Stat(file))(t).Mode().Perm(); mode != 0o600 {
		t.Errorf("the backup has mode %o", mode)
	}
	wantError(t, Backup(t.Context(), source, file), "already exists")
	wantError(t, Backup(t.Context(), source, filepath.Join(dir, "missing", "file")), "folder that exists")
	wantError(t, Backup(t.Context(), target, filepath.Join(dir, "empty")), "holds no registry")
	if entries := must(os.ReadDir(dir))(t); len(entries) != 1 {
		t.Errorf("files left aside: %v", entries)
	}

	whole, damaged := string(must(os.ReadFile(file))(t)), filepath.Join(dir, "damaged")
	for content, want := range map[string]string{
		"": "not a backup", "SELECT 1;": "not a backup", whole[:100]: "nothing was restored",
		whole[:len(whole)/2]: "nothing was restored", whole[:len(whole)-8]: "nothing was restored",
	} {
		check(t, os.WriteFile(damaged, []byte(content), 0o600))
		wantError(t, Restore(t.Context(), target, damaged), want)
	}
	bin := server.cluster.programs.bin
	wantError(t, Restore(t.Context(), target, dumpWhole(t, bin, target)), "holds no registry")
	wantError(t, Restore(t.Context(), target, dumpWhole(t, bin, source, "--exclude-table-data=blocks")), "lacks the rows of blocks")
	wantNoTables(t, target)

	check(t, Restore(t.Context(), target, file))
	wantError(t, Restore(t.Context(), target, file), "already holds tables", "--data-dir")
	wantSameRegistry(t, target, source)
}

func TestRegistryOfANewerAgentdexIsNotCopiedInPart(t *testing.T) {
	server := startServer(t, t.TempDir())
	source, target := fillRegistry(t, server.URL()), newDatabase(t, server, "target")
	query(t, source, `UPDATE agentdex_migrations SET version = 999`)
	wantError(t, Backup(t.Context(), source, filepath.Join(t.TempDir(), "backup")), "newer agentdex")
	wantError(t, Restore(t.Context(), target, dumpWhole(t, server.cluster.programs.bin, source)), "newer agentdex")
	wantNoTables(t, target)
}

func TestBackupAndRestoreLeaveAnotherProgramAlone(t *testing.T) {
	server := startServer(t, t.TempDir())
	source, target := server.URL(), newDatabase(t, server, "target")
	query(t, source, otherProgram+`CREATE ROLE limited LOGIN; GRANT CREATE ON SCHEMA public TO limited`)
	// This user cannot read the other program's tables.
	file := backUp(t, fillRegistry(t, strings.Replace(source, superuser+"@", "limited@", 1)))
	if strings.Contains(string(must(os.ReadFile(file))(t)), "invoices") {
		t.Error("the backup holds the other program's table")
	}

	query(t, target, otherProgram+`CREATE TABLE sessions ()`)
	before := query(t, target, otherProgramState)
	wantError(t, Restore(t.Context(), target, file), "nothing was restored", ": sessions.", "search_path")
	query(t, target, `DROP TABLE sessions`)
	check(t, Restore(t.Context(), target, file))
	wantSameRegistry(t, target, source)
	wantValue(t, target, otherProgramState, before)
}

func TestBackupMovesBetweenSchemas(t *testing.T) {
	server := startServer(t, t.TempDir())
	source, odd, plain := fillRegistry(t, server.URL()), newDatabase(t, server, "odd"), newDatabase(t, server, "plain")
	query(t, odd, `CREATE TABLE agents (); CREATE SCHEMA "It's.*""odd"`)
	odd += "&search_path=%22It's.*%22%22odd%22"

	check(t, Restore(t.Context(), odd, backUp(t, source)))
	check(t, Restore(t.Context(), plain, backUp(t, odd)))
	wantSameRegistry(t, plain, source)
}

func TestBackupsOfTheFirstReleaseRestore(t *testing.T) {
	server := startServer(t, t.TempDir())
	source, bin := fillFirstRelease(t, server.URL()), server.cluster.programs.bin
	files := []string{backUp(t, source), dumpWhole(t, bin, source)}
	query(t, source, `CREATE TABLE invoices AS SELECT 'COPY public.blocks (domain) FROM stdin;'; CREATE SCHEMA app; CREATE TABLE app.blocks AS SELECT 1`)
	files = append(files, dumpWhole(t, bin, source, "--encoding=UHC"))

	for i, file := range files {
		alone, shared := newDatabase(t, server, fmt.Sprint("alone", i)), newDatabase(t, server, fmt.Sprint("shared", i))
		check(t, Restore(t.Context(), alone, file))
		wantSameRegistry(t, alone, source)
		wantValue(t, alone, `SELECT version FROM schema_migrations`, fmt.Sprint(schema.Latest()))
		db := must(store.Open(t.Context(), alone))(t)
		if feed := must(db.Feed(t.Context()))(t); feed.Started == 0 {
			t.Errorf("the feed did not start again: %+v", feed)
		}
		db.Close()

		query(t, shared, otherProgram)
		before := query(t, shared, otherProgramState)
		check(t, Restore(t.Context(), shared, file))
		wantSameRegistry(t, shared, source)
		wantValue(t, shared, otherProgramState, before)
	}
}

func TestBackupThatAMigrationOvertakesIsRefused(t *testing.T) {
	url, dir := fillFirstRelease(t, startServer(t, t.TempDir()).URL()), t.TempDir()
	release := holdUpDumps(t, url)
	done := make(chan error, 1)
	go func() { done <- Backup(t.Context(), url, filepath.Join(dir, "backup")) }()
	awaitHeldDump(t, url)
	query(t, url, `CREATE TABLE agentdex_migrations AS SELECT 3::bigint AS version, false AS dirty`)
	release()
	wantError(t, <-done, "migrated meanwhile")
	wantEmpty(t, dir)
}

// holdUpDumps makes pg_dump wait for a lock.
func holdUpDumps(t *testing.T, url string) (release func()) {
	conn := must(pgx.Connect(t.Context(), url))(t)
	must(conn.Exec(t.Context(), `BEGIN; LOCK blocks`))(t)
	release = func() { _ = conn.Close(t.Context()) }
	t.Cleanup(release)
	return release
}

func awaitHeldDump(t *testing.T, url string) {
	eventually(t, "pg_dump is at work", func() bool { return query(t, url, `SELECT count(*) FROM pg_locks WHERE NOT granted`) != "0" })
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if entries := must(os.ReadDir(dir))(t); len(entries) > 0 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestRelayAdmitsOnlyTheHolderOfItsPassword(t *testing.T) {
	r := must(newRelay())(t)
	defer r.close()
	check(t, r.connect(t.Context(), startServer(t, t.TempDir()).URL()))
	signIn := func(password string) (*pgx.Conn, error) {
		return pgx.Connect(t.Context(), fmt.Sprintf("postgres://anyone:%s@%s/?sslmode=disable", password, r.listener.Addr()))
	}
	check(t, must(net.Dial("tcp", r.listener.Addr().String()))(t).Close())
	if _, err := signIn("guess"); err == nil {
		t.Fatal("a wrong password was admitted")
	}
	conn := must(signIn(r.password))(t)
	defer conn.Close(t.Context())
	check(t, conn.Ping(t.Context()))
	if _, err := signIn(r.password); err == nil {
		t.Error("a second client was admitted")
	}
}

// onlyIn finds programs in the folders, and can download none.
func onlyIn(t *testing.T, folders ...string) finder {
	return finder{folders: slices.Clone(folders), provider: offline(t), system: debian, log: slog.New(slog.DiscardHandler)}
}

func TestBackupRefusesAClientOfAnotherVersion(t *testing.T) {
	server, dir := startServer(t, t.TempDir()), t.TempDir()
	major := server.cluster.programs.major
	later := fakeInstallation(t, t.TempDir(), major+1)
	check(t, os.Rename(filepath.Join(later, "postgres"), filepath.Join(later, "pg_dump")))

	err := backup(t.Context(), onlyIn(t, later), fillRegistry(t, server.URL()), filepath.Join(dir, "backup"))
	wantError(t, err, fmt.Sprint("found only version ", major+1), fmt.Sprint("apt install postgresql-client-", major))
	wantEmpty(t, dir)
}
