//go:build corpus

package card_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/manifest"
)

func eachFile(t *testing.T, folder string, count int, check func(t *testing.T, body []byte)) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("AGENTDEX_CORPUS"), "cards", folder, "*"))
	if len(paths) < count {
		t.Fatalf("found %d of %d files: set AGENTDEX_CORPUS to the folder that holds cards/%s", len(paths), count, folder)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			body, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			check(t, body)
		})
	}
}

// plainCard is a second, naive reading to compare with. A member of another type stays empty.
type plainCard struct {
	Name, URL    string
	Tags         []string
	Skills       []struct{ Tags []string }
	Capabilities struct{ Skills []struct{ Tags []string } }

	SupportedInterfaces, AdditionalInterfaces []struct{ URL string }

	SecuritySchemes json.RawMessage
	Authentication  struct{ Schemes []string }
}

func readPlainly(t *testing.T, body []byte) (plain plainCard, endpoints []string) {
	err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &plain)
	if _, isType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !isType {
		t.Fatal(err)
	}
	if plain.Skills == nil {
		plain.Skills = plain.Capabilities.Skills
	}
	for _, endpoint := range slices.Concat(plain.SupportedInterfaces, plain.AdditionalInterfaces, []struct{ URL string }{{plain.URL}}) {
		if strings.HasPrefix(endpoint.URL, "http") {
			endpoints = append(endpoints, endpoint.URL)
		}
	}
	return plain, endpoints
}

func TestEveryPublishedCardIsRead(t *testing.T) {
	eachFile(t, "real", 182, func(t *testing.T, body []byte) {
		document, err := card.Parse(body)
		if err != nil {
			t.Fatal(err)
		}
		plain, endpoints := readPlainly(t, body)
		reading := document.Read(card.Origin{}, card.Signature{})
		got := reading.Card
		if got.Name != plain.Name || len(got.Skills) != len(plain.Skills) {
			t.Errorf("got %q with %d skills, want %q with %d", got.Name, len(got.Skills), plain.Name, len(plain.Skills))
		}
		if summary := got.Summary(); len(summary.Skills) != len(got.Skills) || len(summary.Tags) != len(got.Tags) {
			t.Error("the summary leaves out skills or tags")
		}
		for _, finding := range reading.Findings {
			if finding.Level == card.LevelError && finding.Code != "no-usable-endpoint" || finding.Code == "possible-credential" {
				t.Errorf("%+v", finding)
			}
		}
		if card.HoldsSecret(string(body)) {
			t.Error("the publish page would not show the card again")
		}
		checkTags(t, plain, got)
		checkAuth(t, plain, got.Auth)
		// Each endpoint is usable where the card is served from that endpoint's host.
		for _, endpoint := range endpoints {
			served, _ := url.Parse(endpoint)
			interfaces := document.Read(card.Origin{CardURL: served}, card.Signature{}).Card.Interfaces
			if !slices.ContainsFunc(interfaces, func(i card.Interface) bool { return i.URL == endpoint }) {
				t.Errorf("%s is not among %v", endpoint, interfaces)
			}
		}
	})
}

func checkTags(t *testing.T, plain plainCard, got card.Card) {
	tags := plain.Tags
	for _, skill := range plain.Skills {
		tags = append(tags, skill.Tags...)
	}
	distinct := map[string]bool{}
	for _, tag := range tags {
		distinct[strings.NewReplacer(" ", "-", "_", "-").Replace(strings.ToLower(tag))] = true
	}
	if len(got.Tags) != len(distinct) {
		t.Errorf("got tags %q, want %v", got.Tags, distinct)
	}
}

func checkAuth(t *testing.T, plain plainCard, got card.Auth) {
	var byName map[string]struct{ Type string }
	var listed []struct{ Type string }
	_, _ = json.Unmarshal(plain.SecuritySchemes, &byName), json.Unmarshal(plain.SecuritySchemes, &listed)
	legacy := slices.DeleteFunc(plain.Authentication.Schemes, func(name string) bool { return name == "none" || name == "public" })
	delete(byName, "none")
	want := cmp.Or(len(byName), len(listed), len(legacy))
	if want > 0 && (len(got.Schemes) != want || slices.Equal(got.Types, []card.AuthType{card.AuthNone})) {
		t.Errorf("got %+v, want %d schemes", got, want)
	}
}

func TestOtherDocumentsAreRefused(t *testing.T) {
	eachFile(t, "not-cards", 9, func(t *testing.T, body []byte) {
		_, err := card.Parse(body)
		if refusal, ok := errors.AsType[*card.Refusal](err); !ok || refusal.Code != "not-a-card" {
			t.Errorf("got %v", err)
		}
	})
}

func TestEveryPublishedCatalogueIsRead(t *testing.T) {
	eachFile(t, "catalogs", 5, func(t *testing.T, body []byte) {
		got, err := manifest.Parse(body, nil)
		if want := bytes.Count(body, []byte(card.WellKnownPath)); err != nil || len(got.Agents) != want || len(got.Skipped) > 0 {
			t.Errorf("got %+v, %v; want %d agents", got, err, want)
		}
	})
}
