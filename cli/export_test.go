package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/simhost"
)

func TestExportPagesThroughEveryMatchInOrder(t *testing.T) {
	w := newWorld(t)
	w.list("other.com", "Other", "land")
	var want []string
	for i := range wire.MaxLimit + 3 {
		want = append(want, w.list(fmt.Sprintf("host%d.com", i), "Agent", "sea").Domain)
	}
	lines := strings.Split(strings.TrimSpace(w.anyone("export", "--tag", "sea").exits(0, "Exported 103 cards.").out), "\n")
	if !slices.EqualFunc(lines, want, strings.Contains) {
		t.Errorf("got %d lines, or another order", len(lines))
	}
}

func TestASignedCardStillVerifiesAsAJSONLine(t *testing.T) {
	t.Chdir(t.TempDir())
	execute(t, "", "keygen").exits(0)
	body := strings.Replace(string(simhost.Card("acme.com", "Tides")), "{", "{\"x\": [1.0, 1e2, \"<&>\u2028\u200d😀\\n\"],\r\n", 1)
	w := newWorld(t)
	w.Network.Host("acme.com").SetFile(keySetPath, []byte(contentOf(t, "jwks.json")))
	w.Publish("acme.com", []byte("\uFEFF"+execute(t, body, "sign", "-").exits(0).out))
	w.anyone("export", "--out", "cards.jsonl").exits(0)
	line := contentOf(t, "cards.jsonl")
	if got := signatureOf(t, line, "jwks.json"); got.Status != card.Verified || got.Form != "raw" || strings.Count(line, "\n") != 1 || line[0] != '{' {
		t.Errorf("got %+v for %s", got, line)
	}
}

func TestAFolderHoldsTheExactBytesAndFollowsRemovals(t *testing.T) {
	w := newWorld(t)
	body := append(simhost.Card("a.com", "../../escape"), " \r\n"...)
	kept, dropped := w.Publish("a.com", body), w.list("b.com", "B")
	folder := filepath.Join(t.TempDir(), "cards")
	w.anyone("export", "--dir", folder).exits(0, "2 cards")
	must(t, os.WriteFile(filepath.Join(folder, "~mine.json"), nil, 0o644))
	w.admin("delete", dropped.ID).exits(0)
	w.anyone("export", "--dir", folder).exits(0, "Removed "+dropped.ID)
	name := kept.ID + exportSuffix
	if names := namesIn(t, folder); !slices.Equal(names, []string{name, "~mine.json"}) || contentOf(t, filepath.Join(folder, name)) != string(body) {
		t.Errorf("the folder holds %v, or other bytes", names)
	}
	w.anyone("export", "--dir", folder, "--out", "x").exits(2)
}

func TestAFailedExportLeavesEverythingAsItWas(t *testing.T) {
	w := newWorld(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			// Pages hold one card, and the second never comes.
			if r.URL.Query().Has("cursor") {
				panic(http.ErrAbortHandler)
			}
			r.URL.RawQuery = "limit=1"
			next.ServeHTTP(w, r)
		})
	})
	w.list("a.com", "A")
	w.list("b.com", "B")
	file := tempFile(t, "cards.jsonl", "earlier")
	folder := filepath.Dir(file)
	w.anyone("export", "--out", file).exits(1)
	w.anyone("export", "--dir", folder).exits(1)
	w.anyone("export", "--dir", filepath.Join(folder, "new")).exits(1)
	if names := namesIn(t, folder); len(names) != 1 || contentOf(t, file) != "earlier" {
		t.Errorf("the folder holds %v, and the file %q", names, contentOf(t, file))
	}
}

func TestExportRefusesAnIDThatIsAPath(t *testing.T) {
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"cards": [{"id": "../../escape"}]}`)
	}))
	parent := t.TempDir()
	execute(t, "", "export", "--dir", filepath.Join(parent, "cards"), "--server", server).exits(1, "not fit")
	if names := namesIn(t, parent); len(names) > 0 {
		t.Errorf("it left %v", names)
	}
}
