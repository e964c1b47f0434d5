//go:build linux

package local

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// job runs the test binary as a process that backs up, restores or writes a draft.
func job(t *testing.T, name, url, file string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable())(t), file)
	cmd.Env = append(append(os.Environ(), jobVariable+"="+name, jobURLVariable+"="+url), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// inGroup returns the command lines of the live processes in a process group.
func inGroup(t *testing.T, leader int) []string {
	var lines []string
	for _, folder := range must(filepath.Glob("/proc/[0-9]*"))(t) {
		var pid int
		must(fmt.Sscan(filepath.Base(folder), &pid))(t)
		if group, err := syscall.Getpgid(pid); err != nil || group != leader {
			continue
		}
		if line, _ := os.ReadFile(filepath.Join(folder, "cmdline")); len(line) > 0 {
			lines = append(lines, string(line))
		}
	}
	return lines
}

func TestKilledBackupLeavesNoFileAndNoProcess(t *testing.T) {
	url, dir := fillRegistry(t, startServer(t, t.TempDir()).URL()), t.TempDir()
	holdUpDumps(t, url)
	cmd := job(t, "backup", url+"&password=hunter2", filepath.Join(dir, "backup"))
	check(t, cmd.Start())
	awaitHeldDump(t, url)
	if lines := strings.Join(inGroup(t, cmd.Process.Pid), "\n"); !strings.Contains(lines, "pg_dump") || strings.Contains(lines, "hunter2") {
		t.Errorf("the command lines are %q", lines)
	}
	check(t, cmd.Process.Kill())
	_ = cmd.Wait()
	eventually(t, "pg_dump ended", func() bool { return len(inGroup(t, cmd.Process.Pid)) == 0 })
	eventually(t, "the folder is empty", func() bool { return len(must(os.ReadDir(dir))(t)) == 0 })
}

func TestWatchedDraftIsKeptOnlyOncePublished(t *testing.T) {
	dir := t.TempDir()
	cmd := job(t, "draft", "", dir)
	must(cmd.StdinPipe())(t)
	check(t, cmd.Start())
	eventually(t, "the draft exists", func() bool { return len(must(filepath.Glob(filepath.Join(dir, "*", "*")))(t)) > 0 })
	check(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	_ = cmd.Wait()
	eventually(t, "the draft is gone", func() bool { return len(must(os.ReadDir(dir))(t)) == 0 })

	for name, create := range map[string]func(string) (draft, error){"watched": newWatchedDraft, "unnamed": newDraft} {
		d, path := must(create(dir))(t), filepath.Join(dir, name)
		must(d.file.WriteString(name))(t)
		check(t, publish(d, path))
		wantError(t, publish(d, path), "already exists")
		check(t, d.close())
		if got := string(must(os.ReadFile(path))(t)); got != name {
			t.Errorf("got %q, want %q", got, name)
		}
	}
	if entries := must(os.ReadDir(dir))(t); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
}

// serveTLS puts TLS on a loopback port in front of a server, and returns the port and a file with the root to trust.
func serveTLS(t *testing.T, server *Server) (port int, roots string) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	roots = filepath.Join(t.TempDir(), "roots.pem")
	check(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw}), 0o600))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(caller net.Conn) {
		defer caller.Close()
		const sslRequestLength = 8
		_, _ = io.CopyN(io.Discard, caller, sslRequestLength)
		_, _ = caller.Write([]byte("S"))
		if backend, err := net.Dial("unix", filepath.Join(server.cluster.socketDir, socketName)); err == nil {
			secured := tls.Server(caller, &tls.Config{Certificates: issuer.TLS.Certificates})
			go forward(backend, secured)
			forward(secured, backend)
		}
	}
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			go serve(caller)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port, roots
}

func TestEveryFormOfURLBacksUpAndRestores(t *testing.T) {
	dataDir := t.TempDir()
	server := startServer(t, dataDir)
	query(t, server.URL(), `CREATE ROLE app SUPERUSER LOGIN PASSWORD 'p@ss word'`)
	check(t, server.Stop())
	rules := "local all app scram-sha-256\nlocal all all trust\n"
	check(t, os.WriteFile(filepath.Join(dataDir, clusterFolder, "pg_hba.conf"), []byte(rules), 0o600))
	server = startServer(t, dataDir)
	source := fillRegistry(t, server.URL())
	port, roots := serveTLS(t, server)
	trusting := []string{"SSL_CERT_FILE=" + roots, "HOME=" + t.TempDir(), "PGAPPNAME=test"}

	for name, tc := range map[string]struct{ url, env string }{
		"system_roots": {url: "postgres://app:p%40ss%20word@127.0.0.1:PORT/DB?sslmode=verify-full"},
		"named_roots":  {url: "postgresql://app@127.0.0.1:PORT/DB?sslmode=verify-full&sslrootcert=system&password=p%40ss%20word"},
		"pgx_settings": {url: "postgres://app:p%40ss%20word@127.0.0.1:PORT/DB?pool_max_conns=3&default_query_exec_mode=exec&statement_cache_capacity=9&sslpassword=x"},
		"keywords":     {url: "host=127.0.0.1 port=PORT dbname=DB user=app password='p@ss word' sslmode=verify-full pool_max_conns=3"},
		"environment":  {url: "postgres://app@127.0.0.1:PORT/DB?sslmode=require&statement_timeout=60s", env: "PGPASSWORD=p@ss word"},
	} {
		t.Run(name, func(t *testing.T) {
			target, file := newDatabase(t, server, name), filepath.Join(t.TempDir(), "backup")
			for _, step := range []struct{ job, database string }{{"backup", "postgres"}, {"restore", name}} {
				url := strings.NewReplacer("PORT", fmt.Sprint(port), "DB", step.database).Replace(tc.url)
				cmd := job(t, step.job, url, file, trusting...)
				if tc.env != "" {
					cmd.Env = append(cmd.Env, tc.env)
				}
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %s", step.job, output)
				}
			}
			wantSameRegistry(t, target, source)
		})
	}

	for url, want := range map[string]string{
		"postgres://app:p%40ss%20word@127.0.0.1:PORT/postgres?sslmode=verify-full":   "certificate",
		"postgres://app:wrong@127.0.0.1:PORT/postgres?sslmode=require":               "password authentication failed",
		"postgres://app@127.0.0.1:PORT/postgres?sslmode=require&sslrootcert=/absent": "/absent",
	} {
		wantError(t, Backup(t.Context(), strings.Replace(url, "PORT", fmt.Sprint(port), 1), filepath.Join(t.TempDir(), "backup")), want)
	}
}
