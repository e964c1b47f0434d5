package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/internal/launch"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

func TestBackupRestoresIntoAnotherRegistry(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "--no-probe")
	dataDir, copyDir, file := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "registry.dump")
	original := w.serve("--data-dir", dataDir)
	w.Host("tides.example").SetCard(simhost.Card("tides.example", "Tides", "marine"))
	tides := original.register("tides.example")
	original.run("backup", file, "--data-dir", dataDir)

	for name, place := range map[string][]string{"embedded": {"--data-dir", copyDir}, "external": {"--database-url", pgtest.Empty(t)}} {
		original.run(append([]string{"restore", file}, place...)...)
		restored := w.serve(place...)
		restored.token = original.token
		if got := restored.found("tag=marine"); got != tides.ID || restored.agent(tides.ID).SHA256 != tides.SHA256 {
			t.Errorf("%s: the restored registry finds %q, want %q", name, got, tides.ID)
		}
		w.Host(name + ".example").SetCard(simhost.Card(name+".example", "Later", "later"))
		if later := restored.register(name + ".example"); restored.found("tag=later") != later.ID {
			t.Errorf("%s: the restored registry does not take new agents", name)
		}
	}
}

func TestReplicasStartTogetherAndSplitTheWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t, append(fastPolls, "--database-url", pgtest.Empty(t))...)
	var (
		starting sync.WaitGroup
		servers  [3]*launch.Server
		failures [3]error
	)
	for i := range servers {
		starting.Go(func() {
			servers[i], failures[i] = launch.Serve(binary, t.Output(), append(w.flags, "--roles=api", "--log-level=warn")...)
		})
	}
	starting.Wait()
	var tokens []string
	for _, server := range servers {
		if server != nil {
			t.Cleanup(server.Kill)
			tokens = append(tokens, strings.Fields(server.AdminToken)...)
		}
	}
	if err := errors.Join(failures[:]...); err != nil || len(tokens) != 1 {
		t.Fatalf("%d admin tokens were printed; %v", len(tokens), err)
	}
	writer, reader := &instance{Server: servers[0], t: t, token: tokens[0]}, &instance{Server: servers[1], t: t}
	host := w.Host("tides.example")
	host.SetCard(simhost.Card("tides.example", "Tides", "marine"))
	tides := writer.register("tides.example")
	host.SetCard(simhost.Card("tides.example", "Tides", "coastal"))
	if got := reader.found("tag=marine"); got != tides.ID {
		t.Errorf("another replica finds %q, want %q", got, tides.ID)
	}

	crawler := w.serve("--roles=crawler")
	crawler.expect(http.StatusNotFound, http.MethodGet, "/v1/agents", "", "")
	registrytest.Eventually(t, "the crawler's work shows", func() bool { return reader.found("tag=coastal") == tides.ID })
	registrytest.Eventually(t, "the crawler counts its 304s", func() bool {
		metrics := string(crawler.expect(http.StatusOK, http.MethodGet, "/metrics", "", ""))
		return strings.Contains(metrics, `outcome="not-modified"}`) && !strings.Contains(metrics, `outcome="not-modified"} 0`)
	})
}

func TestSIGTERMLetsARegistrationFinish(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "--database-url", pgtest.Database(t), "--admin-token", adminToken, "--no-probe")
	server := w.serve()
	fetching, release := make(chan struct{}), make(chan struct{})
	w.Host("slow.example").Handle(card.WellKnownPath, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		close(fetching)
		<-release
		_, _ = w.Write(simhost.Card("slow.example", "Slow", "slow"))
	}))
	status, stopped := make(chan int), make(chan error)
	go func() {
		code, _, _ := server.try(http.MethodPost, "/v1/registrations", adminToken, registration("slow.example"))
		status <- code
	}()
	<-fetching
	go func() { stopped <- server.Stop() }()
	registrytest.Eventually(t, "it drains", func() bool { return strings.Contains(server.log.String(), "draining") })
	close(release)
	if code, err := <-status, <-stopped; code != http.StatusCreated || err != nil {
		t.Errorf("the registration got %d, and the process ended with %v", code, err)
	}

	var requestIDs int
	for lines := bufio.NewScanner(strings.NewReader(server.log.String())); lines.Scan(); {
		if !json.Valid(lines.Bytes()) || strings.Contains(lines.Text(), adminToken) {
			t.Errorf("the log has the line %s", lines.Text())
		}
		requestIDs += strings.Count(strings.ToLower(lines.Text()), `"request`)
	}
	if requestIDs == 0 {
		t.Errorf("the log names no request:\n%s", server.log)
	}
}

func TestServeRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	newer := pgtest.Database(t)
	conn := must(pgx.Connect(t.Context(), newer))(t)
	must(conn.Exec(t.Context(), `UPDATE agentdex_migrations SET version = 999`))(t)
	conn.Close(t.Context())
	taken := newWorld(t).Addr()

	for _, test := range []struct {
		args []string
		exit int
		want string
	}{
		{[]string{"--database-url", newer}, 1, "run a newer agentdex"},
		{[]string{"--database-url", "postgres://user:hunter2@[::1"}, 1, "database URL cannot be read"},
		{[]string{"--listen", taken}, 1, "--listen"},
		{[]string{"--poll-min=2h", "--poll-max=1h"}, 2, "--poll-min"},
		{[]string{"--public-url", "https://acme.example/registry"}, 2, "no path"},
		{[]string{"--review=some"}, 2, "risky"},
		{[]string{"--trusted-proxy=nginx"}, 2, "CIDR"},
		{[]string{"--oidc-issuer=https://login.example"}, 2, "--oidc-audience"},
	} {
		output, err := launch.Command(binary, append([]string{"serve", "--listen=127.0.0.1:0", "--data-dir", t.TempDir()}, test.args...)...).CombinedOutput()
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok || exit.ExitCode() != test.exit || !strings.Contains(string(output), test.want) || strings.Contains(string(output), "hunter2") {
			t.Errorf("%v: %v, want exit %d and %q:\n%s", test.args, err, test.exit, test.want, output)
		}
	}
}
