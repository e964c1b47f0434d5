package logging_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/internal/logging"
)

func TestLinesNameTheirRequestAndStayOneLine(t *testing.T) {
	for format, want := range map[string]string{
		"json": `"msg":"inside","name":"a\nb","requestId":"r1"}`,
		"text": `msg=inside name="a\nb" requestId=r1`,
	} {
		var out strings.Builder
		log, ctx := logging.New(&out, format, slog.LevelInfo).With("name", "a\nb"), logging.WithRequestID(t.Context(), "r1")
		log.DebugContext(ctx, "below the level")
		log.InfoContext(ctx, "inside")
		log.InfoContext(t.Context(), "outside")
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")
		if len(lines) != 2 || !strings.HasSuffix(lines[0], want) || strings.Contains(lines[1], "requestId") {
			t.Errorf("%s:\n%s", format, &out)
		}
	}
}
