//go:build faults && linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/registry"
	"github.com/agentdex-project/agentdex/store/pgtest"
)

const (
	mostProcessBytes = 500e6
	// mostAnswerBytes is the multiple of a card that docs/api.md states.
	mostAnswerBytes = 8 * card.MaxBytes
)

// worstShapes each fill a card up to its limits in another way, and differ throughout from one edition to the next.
var worstShapes = map[string]func(edition int) string{
	"markup": func(edition int) string {
		return fmt.Sprintf(`"description":"%d%s"`, edition, strings.Repeat("<&'", 346_000))
	},
	"different words": func(edition int) string {
		return `"description":"` + series(125_000, " ", func(i int) string { return "w" + strconv.FormatInt(int64(edition*1e6+i), 36) }) + `"`
	},
	"text that grows when it is folded": func(edition int) string {
		text := func(bytes int) string { return fmt.Sprintf(`"%d%s"`, edition, strings.Repeat("\ufdfa", bytes/3-1)) }
		return `"skills":[{"id":` + text(250<<10) + `,"name":` + text(500<<10) + `,"tags":[` + text(card.MaxWordBytes) + `]}]`
	},
	"indexed values": func(edition int) string {
		value := func(kind string, i int) string {
			return fmt.Sprintf(`"%s/%d.%d.%s"`, kind, edition, i, strings.Repeat("'", 115))
		}
		skills := series(card.MaxSkills, ",", func(i int) string {
			return fmt.Sprintf(`{"id":%s,"description":"%s","tags":[%s,%s],"examples":[%s]}`,
				value("s", i), strings.Repeat("&", 380), value("t", i), value("u", i), series(42, ",", strconv.Itoa))
		})
		modes := series(card.MaxModes, ",", func(i int) string { return value("m", i) })
		extensions := series(card.MaxExtensions, ",", func(i int) string { return value("e", i) })
		return `"skills":[` + skills + `],"defaultInputModes":[` + modes + `],"defaultOutputModes":[` + modes + `],"capabilities":{"extensions":[` + extensions + `]}`
	},
	"security schemes": func(edition int) string {
		return `"securitySchemes":{` + series(card.MaxAuthValues-1, ",", func(i int) string {
			return fmt.Sprintf(`"s%d.%d%s":"jwt"`, edition, i, strings.Repeat("'", 85))
		}) + `}`
	},
	"tiny values": func(edition int) string {
		return `"skills":[{"name":"a","examples":[` + series(card.MaxValues-20, ",", func(i int) string { return fmt.Sprintf(`"%d'''''''''%d"`, edition, i) }) + `]}]`
	},
}

func series(count int, separator string, item func(int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

func worstCard(host, members string) []byte {
	return fmt.Appendf(nil, `{"name":"Worst","supportedInterfaces":[{"url":"https://%s/a2a","protocolBinding":"JSONRPC"}],%s}`, host, members)
}

func TestWorstCardKeepsTheProcessSmall(t *testing.T) {
	for name, shape := range worstShapes {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "--database-url", pgtest.Database(t), "--admin-token", adminToken, "--no-probe", "--rate-limit=0")
			server := w.serve()
			publish := func(host, endpointHost string, edition int) {
				w.Host(host).SetCard(worstCard(endpointHost, shape(edition)))
			}
			publish("worst.test", "worst.test", 0)
			id := server.register("worst.test").ID
			for edition := 1; edition <= 50; edition++ {
				publish("worst.test", "worst.test", edition)
				server.expect(http.StatusOK, http.MethodPost, "/v1/agents/"+id+"/refresh", adminToken, "")
			}
			if history := read[wire.VersionPage](server, "/v1/agents/"+id+"/versions"); history.Total < 50 {
				t.Fatalf("%d versions were accepted", history.Total)
			}
			publish("worst.test", "elsewhere.test", 51)
			server.expect(http.StatusOK, http.MethodPost, "/v1/agents/"+id+"/refresh", adminToken, "")
			for i := range 4 {
				listed, waiting := fmt.Sprintf("listed%d.test", i), fmt.Sprintf("waiting%d.test", i)
				publish(listed, listed, 0)
				publish(waiting, waiting, 0)
				server.register(listed)
				server.expect(http.StatusCreated, http.MethodPost, "/v1/registrations", "", registration(waiting))
			}

			curator := server.signedIn()
			for _, route := range everyRead(id, worstCard("worst.test", shape(0))) {
				start := time.Now()
				size := readAtOnce(t, curator, server.URL, route)
				peak := peakMemory(t, server)
				t.Logf("%-50.50s %8d bytes %6d ms %4d MB", strings.Replace(route.path, id, "ID", 1), size, time.Since(start).Milliseconds(), peak/1e6)
				if size > mostAnswerBytes || peak > mostProcessBytes {
					t.Fatalf("%s: an answer of %d bytes, and the process has held %d", route.path, size, peak)
				}
			}
		})
	}
}

// request is a GET, or with a body a POST.
type request struct{ path, body string }

func everyRead(id string, body []byte) (routes []request) {
	for path := range strings.FieldsSeq(`
		/v1/search?q=worst&facet=tag,skill,provider,inputMode&facetLimit=100&limit=100 /v1/agents?limit=100 /v1/cards?limit=100 /v1/tags?limit=100
		/v1/agents/ID /v1/agents/ID/card /v1/agents/ID/status /v1/agents/ID/versions /v1/agents/ID/versions/50
		/v1/changes?limit=100 /v1/changes?tag=nothing /v1/reviews?limit=100 /v1/worklists/waiting?limit=100 /v1/audit?limit=100 /metrics
		/ard/agents /ard/agents/urn:air:worst.test:ID /.well-known/ard.json /?q=worst&facetLimit=100 /tags /domains/worst.test /feed.atom /sitemap-agents.xml?part=1
		/agents/ID /agents/ID/history /agents/ID/card.json /agents/ID/badge.svg /status/ID /curate /curate/waiting /curate/audit`) {
		routes = append(routes, request{path: strings.Replace(path, "ID", id, 1)})
	}
	tool := func(name, arguments string) request {
		return request{"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`}
	}
	return append(routes,
		request{"/ard/search", `{"query":{"text":"worst"}}`},
		request{"/ard/explore", `{"resultType":{"facets":[{"field":"tags"}]}}`},
		tool("search_agents", `{"query":"worst"}`), tool("get_agent", `{"id":"`+id+`"}`), tool("list_tags", `{}`),
		request{"/a2a", `{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{"message":{"messageId":"1","role":"ROLE_USER","parts":[{"text":"worst"}]}}}`},
		request{"/publish", "url=worst.test"},
		request{"/v1/checks", registration("worst.test")},
		request{"/v1/checks", fmt.Sprintf(`{"card":%q}`, body)},
		request{"/v1/registrations", registration("worst.test")},
		request{"/v1/agents/" + id + "/refresh", " "},
	)
}

// signedIn returns a browser with the admin's session.
func (i *instance) signedIn() *http.Client {
	browser := &http.Client{Jar: must(cookiejar.New(nil))(i.t), Timeout: 2 * time.Minute}
	must(browser.PostForm(i.URL+"/signin", url.Values{"token": {i.token}}))(i.t).Body.Close()
	return browser
}

// readAtOnce has eight clients make a request, and returns the size of an answer.
func readAtOnce(t *testing.T, browser *http.Client, origin string, route request) int64 {
	var clients errgroup.Group
	var size atomic.Int64
	for range 8 {
		clients.Go(func() error {
			call := must(http.NewRequest(http.MethodGet, origin+route.path, strings.NewReader(route.body)))(t)
			if route.body != "" {
				call.Method = http.MethodPost
			}
			call.Header = http.Header{
				"Authorization": {"Bearer " + adminToken}, "A2a-Version": {"1.0"},
				"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			}
			client := browser
			if route.path == "/publish" {
				// A form from a session needs that session's token, so this one comes from a visitor.
				call.Header.Set("Content-Type", "application/x-www-form-urlencoded")
				client = &http.Client{Timeout: browser.Timeout}
			}
			response, err := client.Do(call)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			answer, err := io.ReadAll(response.Body)
			if response.StatusCode != http.StatusOK || response.Request.Response != nil || bytes.Contains(answer, []byte(`"error":{`)) || bytes.Contains(answer, []byte(`"isError":true`)) {
				return fmt.Errorf("%s: status %d from %s: %.300s", route.path, response.StatusCode, response.Request.URL.Path, answer)
			}
			size.Store(int64(len(answer)))
			return err
		})
	}
	if err := clients.Wait(); err != nil {
		t.Error(err)
	}
	return size.Load()
}

// peakMemory is the most that the process has had resident.
func peakMemory(t *testing.T, server *instance) int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid)))(t)
	kilobytes := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]
	return must(strconv.Atoi(string(kilobytes)))(t) << 10
}

func TestWorstManifestsKeepTheProcessSmall(t *testing.T) {
	w := newWorld(t, "--database-url", pgtest.Database(t), "--no-probe", "--rate-limit=0")
	server := w.serve()
	manifest := func(entries string) []byte { return []byte(`{"specVersion":"1.0","entries":[` + entries + `]}`) }
	var clients errgroup.Group
	for client := range 8 {
		name := fmt.Sprintf("site%d.test", client)
		body := worstCard(name, `"x":[`+strings.Repeat("0,", 24_000)+`0]`)
		w.Host(name).SetFile("/.well-known/ard.json", manifest(series(17, ",", func(part int) string {
			w.Host(name).SetFile(fmt.Sprint("/", part), manifest(series(20, ",", func(i int) string {
				return fmt.Sprintf(`{"identifier":"urn:air:%s:a:%d-%d","type":"application/a2a-agent-card+json","data":%s}`, name, part, i, body)
			})))
			return fmt.Sprintf(`{"identifier":"urn:air:%s:c:%d","type":"application/ai-catalog+json","url":"https://%[1]s/%[2]d"}`, name, part)
		})))
		clients.Go(func() error {
			_, _, err := server.try(http.MethodPost, "/v1/registrations", "", registration(name))
			return err
		})
	}
	must(0, clients.Wait())(t)
	waiting := decode[wire.ReviewPage](t, server.expect(http.StatusOK, http.MethodGet, "/v1/reviews", server.token, "")).Total
	if peak := peakMemory(t, server); waiting < registry.DefaultQuota || peak > mostProcessBytes {
		t.Errorf("%d agents wait, and the process has held %d bytes", waiting, peak)
	} else {
		t.Logf("%d agents, %d MB", waiting, peak/1e6)
	}
}

func TestManyChecksOfTheWorstCardTakeTurns(t *testing.T) {
	server := newWorld(t, "--database-url", pgtest.Database(t), "--rate-limit=0").serve()
	body := fmt.Sprintf(`{"card":%q}`, worstCard("worst.test", worstShapes["tiny values"](0)))
	var clients sync.WaitGroup
	for range 60 {
		clients.Go(func() {
			if status, _, err := server.try(http.MethodPost, "/v1/checks", "", body); status != http.StatusOK {
				t.Error(status, err)
			}
		})
	}
	clients.Wait()
	peak := peakMemory(t, server)
	if t.Logf("%d MB", peak/1e6); peak > mostProcessBytes {
		t.Fail()
	}
}
