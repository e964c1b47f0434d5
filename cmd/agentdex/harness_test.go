package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/launch"
	"github.com/agentdex-project/agentdex/internal/simhost"
	"github.com/agentdex-project/agentdex/registry/registrytest"
)

const adminToken = registrytest.AdminToken

// binary is agentdex, built outside the checkout.
var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "agentdex-test-")
	if err == nil {
		binary, err = launch.Build(context.Background(), folder)
	}
	code := 1
	if err == nil {
		code = registrytest.Main(m)
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	os.RemoveAll(folder)
	os.Exit(code)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// world is a simulated network, and the flags that keep a registry inside it.
type world struct {
	*simhost.Network
	t     *testing.T
	flags []string
}

func newWorld(t *testing.T, flags ...string) *world {
	network := must(simhost.Start())(t)
	t.Cleanup(network.Close)
	return &world{Network: network, t: t, flags: append(must(launch.NetworkFlags(network, t.TempDir()))(t), flags...)}
}

// instance is one running process.
type instance struct {
	*launch.Server
	t     *testing.T
	token string
	log   *syncBuffer
}

func (w *world) serve(flags ...string) *instance {
	w.t.Helper()
	return serve(w.t, append(flags, w.flags...)...)
}

func serve(t *testing.T, flags ...string) *instance {
	t.Helper()
	log := &syncBuffer{}
	server, err := launch.Serve(binary, log, flags...)
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	t.Cleanup(func() {
		_ = server.Stop() // it may have been killed
		if text := log.String(); t.Failed() && text != "" {
			t.Logf("the log of %s ends:\n%s", server.URL, text[max(len(text)-3000, 0):])
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := server.WaitReady(ctx); err != nil {
		t.Fatal(err)
	}
	token := server.AdminToken
	if token == "" {
		token = adminToken
	}
	return &instance{Server: server, t: t, token: token, log: log}
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// try makes a request, with a token unless that is "".
func (i *instance) try(method, path, token, body string) (int, []byte, error) {
	request, err := http.NewRequest(method, i.URL+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// expect makes a request that must get a status.
func (i *instance) expect(status int, method, path, token, body string) []byte {
	i.t.Helper()
	got, answer, err := i.try(method, path, token, body)
	if err != nil || got != status {
		i.t.Fatalf("%s %s: status %d, want %d: %s %v", method, path, got, status, answer, err)
	}
	return answer
}

func decode[T any](t testing.TB, body []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(body, &value); err != nil {
		t.Fatalf("%v: %s", err, body)
	}
	return value
}

// read makes an anonymous GET.
func read[T any](i *instance, path string) T {
	i.t.Helper()
	return decode[T](i.t, i.expect(http.StatusOK, http.MethodGet, path, "", ""))
}

type agentList struct {
	Agents     []wire.Agent
	Total      int
	NextCursor string
}

func registration(target string) string { return fmt.Sprintf(`{"url":%q}`, target) }

func (i *instance) register(target string) wire.Agent {
	i.t.Helper()
	return decode[wire.Registered](i.t, i.expect(http.StatusCreated, http.MethodPost, "/v1/registrations", i.token, registration(target))).Agents[0]
}

func (i *instance) agent(id string) wire.Agent { return read[wire.Agent](i, "/v1/agents/"+id) }

func (i *instance) versions(id string) []wire.Version {
	return read[struct{ Versions []wire.Version }](i, "/v1/agents/"+id+"/versions").Versions
}

// found returns the ids that both ways to read give for a query, and fails where they differ.
func (i *instance) found(query string) string {
	i.t.Helper()
	ids := func(path string) string {
		var ids []string
		for _, agent := range read[agentList](i, path+"?"+query).Agents {
			ids = append(ids, agent.ID)
		}
		return strings.Join(ids, " ")
	}
	var listed string
	registrytest.Eventually(i.t, "both indexes agree on "+query, func() bool {
		listed = ids("/v1/agents")
		return listed == ids("/v1/search")
	})
	return listed
}

// run runs a client command against the instance.
func (i *instance) run(args ...string) string {
	i.t.Helper()
	cmd := launch.Command(binary, args...)
	cmd.Env = append(cmd.Env, "AGENTDEX_SERVER="+i.URL, "AGENTDEX_TOKEN="+i.token)
	output, err := cmd.CombinedOutput()
	if err != nil {
		i.t.Fatalf("agentdex %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// fastPolls makes a registry poll several times a second.
var fastPolls = []string{"--poll-min=100ms", "--poll-default=200ms", "--poll-max=400ms", "--rate-limit=0", "--no-probe"}
