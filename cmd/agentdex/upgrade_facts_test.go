package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// The files of the backup that a release made.
const (
	releasedBackup  = "testdata/released/registry.dump"
	releasedAnswers = "testdata/released/answers.json"
)

// release is all that is known of the backup from outside it.
type release struct {
	MadeAt time.Time
	Access access
	// Files holds what the hosts served last, by host and path.
	Files   map[string]map[string]string
	Answers answers
	// Cursor is a place in the feed, and Changes are those that came after it.
	Cursor  string
	Changes []changeFacts
}

// access holds the backup's secrets, which were made for it and open nothing else.
type access struct {
	CredentialsKey string
	// Tokens are by name.
	Tokens map[string]string
	// FetchKey opens the card on protectedHost, and QueryKey the one on queryHost.
	FetchKey, QueryKey string
	WebhookSecret      string
}

// The hosts that do more than serve a file.
const (
	protectedHost = "ledger.test"
	queryHost     = "ferries.test"
	hookHost      = "hooks.test"
)

// answers are what must survive an upgrade. They have types of their own, which leave wording and new fields out.
type answers struct {
	// Agents are by the part that each plays.
	Agents map[string]agentFacts
	// Lists holds the ids that a token, or "" for none, gets from a path, under "TOKEN PATH".
	Lists      map[string][]string
	Identities map[string]identityFacts
	Tokens     []struct {
		Name, Role           string
		Groups               []string
		CreatedAt            time.Time
		ExpiresAt, RevokedAt *time.Time
	}
	Blocks      []struct{ Domain, Reason string }
	TrustedKeys []struct {
		Domain   string
		Required bool
		KeySet   keySetFacts
	}
	Webhooks []struct {
		ID, URL, Filter string
		Groups          []string
	}
	// Audit is newest first.
	Audit      []auditFacts
	SigningKey keySetFacts
}

type agentFacts struct {
	ID, Status, Domain, CardURL, SHA256, Name, CuratorNote string
	Private, Featured, DomainVerified, ChangeWaiting       bool
	Groups, CuratorTags, RepresentativeQueries             []string
	Signature                                              struct{ Status, KeySource, KeyThumbprint string }
	Waiting                                                struct{ SHA256 string }
	CreatedAt                                              time.Time
	// AnonymousStatus is the HTTP status of reading it without a token.
	AnonymousStatus int
	Versions        []versionFacts
}

type versionFacts struct {
	Number                  int
	SHA256, State, Decision string
	Current                 bool
	SeenAt                  time.Time
	// BytesSHA256 is the hash of the bytes that the registry serves for it.
	BytesSHA256 string
}

type identityFacts struct {
	HTTPStatus            int
	Subject, Role, Domain string
	Groups                []string
}

type auditFacts struct {
	At                             time.Time
	Actor, Action, Subject, Reason string
}

type changeFacts struct{ Type, AgentID, SHA256 string }

type keySetFacts struct {
	Keys []struct{ Kty, Kid, X, Y string }
}

// listsToAsk are as the keys of answers.Lists.
var listsToAsk = []string{
	" /v1/agents", " /v1/agents?tag=marine", " /v1/agents?signature=verified", " /v1/agents?domainVerified=true", " /v1/agents?featured=true",
	" /v1/search?q=tides", " /v1/search?q=umbrella", " /v1/search?tag=picked", " /v1/search?q=ledger",
	"finance /v1/agents", "finance /v1/search?q=ledger", "builder /v1/agents",
	"admin /v1/worklists/waiting", "admin /v1/worklists/rejected", "admin /v1/worklists/suspended",
	"admin /v1/worklists/gone", "admin /v1/worklists/delisted",
}

// readAs makes a GET with the instance's token.
func readAs[T any](i *instance, path string) T {
	i.t.Helper()
	return decode[T](i.t, i.expect(http.StatusOK, http.MethodGet, path, i.token, ""))
}

// ask collects a registry's answers about some agents, whose ids are given by part.
func (i *instance) ask(ids, tokens map[string]string) answers {
	i.t.Helper()
	var got answers
	for _, path := range []string{"/v1/tokens", "/v1/blocks", "/v1/trusted-keys", "/v1/webhooks"} {
		if err := json.Unmarshal(i.expect(http.StatusOK, http.MethodGet, path, i.token, ""), &got); err != nil {
			i.t.Fatalf("%s: %v", path, err)
		}
	}
	got.Audit = readAs[struct{ Entries []auditFacts }](i, "/v1/audit?limit=100").Entries
	got.SigningKey = read[keySetFacts](i, "/.well-known/jwks.json")
	got.Agents, got.Lists, got.Identities = map[string]agentFacts{}, map[string][]string{}, map[string]identityFacts{}
	for part, id := range ids {
		got.Agents[part] = i.askAgent(id)
	}
	for _, list := range listsToAsk {
		name, path, _ := strings.Cut(list, " ")
		page := decode[struct{ Agents []struct{ ID string } }](i.t, i.expect(http.StatusOK, http.MethodGet, path, tokens[name], ""))
		got.Lists[list] = []string{}
		for _, agent := range page.Agents {
			got.Lists[list] = append(got.Lists[list], agent.ID)
		}
	}
	for name, token := range tokens {
		status, body := i.get("/v1/me", token)
		identity := decode[identityFacts](i.t, body)
		identity.HTTPStatus = status
		got.Identities[name] = identity
	}
	return got
}

func (i *instance) askAgent(id string) agentFacts {
	i.t.Helper()
	path := "/v1/agents/" + id
	agent := readAs[agentFacts](i, path)
	// A query can hold a secret, which need not be shown.
	agent.CardURL, _, _ = strings.Cut(agent.CardURL, "?")
	agent.AnonymousStatus, _ = i.get(path, "")
	agent.Versions = readAs[struct{ Versions []versionFacts }](i, path+"/versions").Versions
	for n, version := range agent.Versions {
		body := i.expect(http.StatusOK, http.MethodGet, path+"/card?sha256="+version.SHA256, i.token, "")
		agent.Versions[n].BytesSHA256 = fmt.Sprintf("%x", sha256.Sum256(body))
	}
	return agent
}

// get makes a GET that may get any status.
func (i *instance) get(path, token string) (int, []byte) {
	i.t.Helper()
	status, body, err := i.try(http.MethodGet, path, token, "")
	if err != nil {
		i.t.Fatal(err)
	}
	return status, body
}

func (i *instance) changesAfter(cursor string) []changeFacts {
	i.t.Helper()
	return readAs[struct{ Changes []changeFacts }](i, "/v1/changes?limit=100&cursor="+cursor).Changes
}

// publish serves one of the release's files, to those who bring what its host demands.
func (r *release) publish(w *world, host, path string) {
	body := r.Files[host][path]
	w.Host(host).Handle(path, http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		switch {
		case host == protectedHost && request.Header.Get("X-API-Key") != r.Access.FetchKey:
			response.WriteHeader(http.StatusUnauthorized)
		case host == queryHost && request.URL.Query().Get("access_token") != r.Access.QueryKey:
			response.WriteHeader(http.StatusUnauthorized)
		case body == "":
			response.WriteHeader(http.StatusGone)
		default:
			response.Header().Set("Content-Type", "application/json")
			_, _ = response.Write([]byte(body))
		}
	}))
}

// flags are those that the release ran with.
func (r *release) flags(databaseURL string) []string {
	return []string{
		"--database-url", databaseURL, "--credentials-key", r.Access.CredentialsKey,
		"--allow-private", "*.svc.cluster.local", "--rate-limit=0", "--no-probe",
	}
}
