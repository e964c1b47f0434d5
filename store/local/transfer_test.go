//go:build unix

package local

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDownloadEndsOnlyWhenNothingArrives(t *testing.T) {
	const patience, chunk, chunks = time.Second, 100_000, 30
	for name, tc := range map[string]struct {
		sent        int
		wantErr     string
		wantReports []string
	}{
		"slow for longer than the patience": {sent: chunks, wantReports: []string{"0.0 MB of 3.0 MB", "1.5 MB of 3.0 MB (50%)", "(100%)"}},
		"silent part of the way":            {sent: 3, wantErr: "nothing arrived for 1s", wantReports: []string{"(10%)"}},
		"silent from the start":             {wantErr: "nothing arrived for 1s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Length", "3000000")
				pace := time.Tick(2 * patience / chunks)
				for range tc.sent {
					<-pace
					_, _ = w.Write(make([]byte, chunk))
					w.(http.Flusher).Flush()
				}
				<-r.Context().Done()
			}))
			defer mirror.Close()
			defer mirror.CloseClientConnections()
			var log strings.Builder
			client := http.Client{Transport: transfer{log: slog.New(slog.NewTextHandler(&log, nil)), patience: patience}}

			response, err := client.Get(mirror.URL)
			if err == nil {
				defer response.Body.Close()
				_, err = io.Copy(io.Discard, response.Body)
			}
			if tc.wantErr == "" {
				check(t, err)
			} else {
				wantError(t, err, tc.wantErr)
			}
			for _, want := range tc.wantReports {
				if !strings.Contains(log.String(), want) {
					t.Errorf("no report has %q:\n%s", want, &log)
				}
			}
		})
	}
}

func TestFilesOfAKilledDownloadAreRemoved(t *testing.T) {
	cache := t.TempDir()
	files := map[string]struct {
		age  time.Duration
		kept bool
	}{".download-1": {2 * time.Hour, false}, ".install-1": {2 * time.Hour, false}, ".download-2": {0, true}, "postgresql-18": {2 * time.Hour, true}}
	for name, file := range files {
		check(t, os.WriteFile(filepath.Join(cache, name), nil, 0o600))
		check(t, os.Chtimes(filepath.Join(cache, name), time.Time{}, time.Now().Add(-file.age)))
	}
	removeAbandoned(cache)
	for name, file := range files {
		if exists(filepath.Join(cache, name)) != file.kept {
			t.Errorf("%s: want kept = %t", name, file.kept)
		}
	}
}
