package ard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/validate"
	"github.com/agentdex-project/agentdex/search"
)

// maxManifestBytes bounds the entries of a manifest. Clients that want more use the search API.
const maxManifestBytes = 256 << 10

// ownManifest is valid both as ard.json and as the older ai-catalog.json.
type ownManifest struct {
	SpecVersion string           `json:"specVersion"`
	Host        manifestHost     `json:"host"`
	Entries     []jsontext.Value `json:"entries"`
}

type manifestHost struct {
	DisplayName string `json:"displayName"`
}

// manifest is the same for every caller: it holds what an anonymous one may see.
func (s *server) manifest(c echo.Context, caller auth.Caller) error {
	entries := []entry{s.own[0]}
	if !s.Registry.IsPrivate() {
		found, err := s.Registry.Search(auth.Caller{}, search.Query{Limit: wire.MaxLimit, WithQueries: true})
		if err != nil {
			return err
		}
		entries = append(entries, s.own[1:]...)
		for _, hit := range found.Hits {
			entries = append(entries, s.hitEntry(hit))
		}
	}
	document := ownManifest{SpecVersion: "1.0", Host: manifestHost{s.own[0].DisplayName}}
	room := maxManifestBytes
	for _, e := range entries {
		encoded, err := json.Marshal(&e, encoding)
		if err != nil {
			return err
		}
		if len(encoded) < room {
			document.Entries = append(document.Entries, encoded)
			room -= len(encoded) + 1
		}
	}
	return answerCacheable(c, caller, &document)
}

// ownEntries announces the search API first, and then the registry as an agent.
func ownEntries(publicURL *url.URL) []entry {
	host := strings.ToLower(publicURL.Hostname())
	queries := []string{"find an agent that can book flights", "which agents translate documents"}
	return []entry{{
		Identifier: Identifier(host, "registry"), DisplayName: "agentdex at " + host, Type: registryType, URL: publicURL.JoinPath("ard").String(),
		Description: "Searches a curated registry of A2A agents.", Queries: queries,
	}, {
		Identifier: Identifier(host, "finder"), DisplayName: "agentdex", Type: AgentType, URL: publicURL.JoinPath(card.WellKnownPath).String(),
		Description: "Finds agents in this registry, over A2A.", Queries: queries,
	}}
}

var errReferral = errors.New("a referral must be the base URL of an ARD registry, without a user name or a query, such as https://registry.acme.com/ard")

// referralTo describes another registry. A referral's url is the search route, not the base.
func referralTo(address string) (entry, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return entry{}, errReferral
	}
	host := card.HostOf(u.String())
	isBase := u.RawQuery == "" && u.Fragment == ""
	if host == "" || !validate.IsWebURL(u) || !isBase {
		return entry{}, errReferral
	}
	u.Path = strings.TrimSuffix(u.Path, "/")
	if !strings.HasSuffix(u.Path, "/search") {
		u.Path += "/search"
	}
	// One host can run several registries.
	sum := sha256.Sum256([]byte(u.String()))
	return entry{Identifier: Identifier(host, fmt.Sprintf("registry-%x", sum[:4])), DisplayName: host, Type: registryType, URL: u.String()}, nil
}
