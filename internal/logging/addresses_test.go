package logging_test

import (
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/internal/logging"
)

func TestAddressesAreLoggedWithoutTheirSecrets(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://acme.test/card.json?access_token=hunter2": EOF`: `https://acme.test/…\": EOF`,
		`https://acme.test?hunter2: refused`:                          "https://acme.test/…: refused",
		`https://hooks.test/services/T1/hunter2 answered 500`:         "https://hooks.test/… answered 500",
		`https://acme.test/#key=hunter2`:                              "https://acme.test/…",
		`dial http://user:hunter2@proxy.test:3128.`:                   "dial http://proxy.test:3128.",
		`postgres://hunter2:12/34@db.test/agentdex`:                   "postgres://…",
		`postgres://user:x@hunter2/y@db.test/agentdex`:                "postgres://…",
		`postgres://user:hunter2@[::1`:                                "postgres://…",
		`Key (identity)=(acme.test/card.json?a=1&key=hunter2) exists`: "acme.test/card.json?… exists",
		`is https://acme.test up? x=1`:                                "is https://acme.test up? x=1",
	} {
		for _, format := range []string{"json", "text"} {
			var out strings.Builder
			log := logging.New(&out, format, slog.LevelInfo).With("shared", text)
			log.Info(text, "error", errors.New(text), slog.Group("group", "inner", text))
			if strings.Contains(out.String(), "hunter2") || strings.Count(out.String(), want) != 4 {
				t.Errorf("%s, want %s four times in:\n%s", format, want, &out)
			}
		}
	}
}

func TestOtherValuesKeepTheirType(t *testing.T) {
	var out strings.Builder
	address := &url.URL{Scheme: "https", Host: "acme.test", RawQuery: "key=hunter2"}
	logging.New(&out, "json", slog.LevelInfo).Info("m", "count", 3, "list", []string{"a"}, "url", address)
	if want := `"level":"INFO","msg":"m","count":3,"list":["a"],"url":"https://acme.test/…"}`; !strings.Contains(out.String(), want) {
		t.Errorf("got %s, want %s", &out, want)
	}
}
