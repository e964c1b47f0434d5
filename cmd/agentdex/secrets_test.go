package main

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

// The release's backup holds an agent whose address has a token. The process has no crawler, so no poll has tidied up.
func TestReleasedAddressIsNeverShownWithItsSecret(t *testing.T) {
	t.Parallel()
	u := upgrade(t, func(database string) *exec.Cmd {
		return exec.Command(pgRestore(t), "--no-owner", "--exit-on-error", "--dbname", database, releasedBackup)
	})
	server, id, secret := u.server, u.Answers.Agents["with a secret in its address"].ID, u.Access.QueryKey
	lacksSecret := func(surface, text string) {
		t.Helper()
		if strings.Contains(text, secret[len(secret)-12:]) {
			t.Errorf("%s shows the secret", surface)
		}
	}
	scan := func() {
		for _, path := range []string{
			"/v1/agents?tag=marine", "/v1/search?q=ferries", "/v1/agents/ID", "/v1/agents/ID/status", "/v1/agents/ID/versions", "/v1/changes?cursor=" + u.Cursor,
			"/ard/agents", "/", "/?q=ferries", "/domains/" + queryHost, "/agents/ID", "/agents/ID/history", "/status/ID", "/feed.atom", "/sitemap-agents.xml",
		} {
			path = strings.Replace(path, "ID", id, 1)
			for _, token := range []string{"", server.token} {
				status, body, err := server.try(http.MethodGet, path, token, "")
				if err != nil || status != http.StatusOK && !strings.Contains(path, "/changes") {
					t.Fatalf("GET %s: status %d, %v", path, status, err)
				}
				lacksSecret(path, string(body))
			}
		}
		for _, args := range [][]string{{"show", id}, {"audit", "--json"}, {"export"}} {
			lacksSecret(args[0], server.run(args...))
		}
	}
	scan()
	for path, request := range map[string]string{
		"/ard/search": `{"query": {"text": "ferries"}}`,
		"/mcp":        `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search_agents", "arguments": {"query": "ferries"}}}`,
		"/a2a":        `{"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": {"kind": "message", "role": "user", "messageId": "1", "parts": [{"kind": "text", "text": "ferries"}]}}}`,
	} {
		answer := postJSON(t, server.URL+path, request)
		lacksSecret(path, answer)
		// The masked address would not give a client the card.
		if !strings.Contains(answer, fmt.Sprintf(`"url":"%s/v1/agents/%s/card"`, server.URL, id)) {
			t.Errorf("%s does not offer the registry's copy: %s", path, answer)
		}
	}

	u.world.Host(queryHost).Handle("/card.json", http.RedirectHandler("/expired/"+secret, http.StatusFound))
	failed := string(server.expect(http.StatusOK, http.MethodPost, "/v1/agents/"+id+"/refresh", server.token, ""))
	if lacksSecret("a failed refresh", failed); !strings.Contains(failed, "/expired/") {
		t.Errorf("the refresh did not fail: %s", failed)
	}
	scan()
	lacksSecret("a refusal", string(server.expect(http.StatusBadRequest, http.MethodPost, "/v1/checks", "", `{"Bearer `+secret+`": 1}`)))
	server.run("delete", id)
	lacksSecret("the audit log", server.run("audit", "--json"))
	lacksSecret("the log", server.log.String())
}

func postJSON(t *testing.T, address, body string) string {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(body)))(t)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response := must(http.DefaultClient.Do(request))(t)
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body))(t))
}
