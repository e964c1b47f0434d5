package local

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// transfer is the transport of a download. It reports progress, and gives up only when nothing arrives for a while.
type transfer struct {
	log *slog.Logger
	// patience is the longest silence, and interval the time between reports.
	patience, interval time.Duration
}

func (t transfer) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	stall := time.AfterFunc(t.patience, func() {
		cancel(fmt.Errorf("the download stalled: nothing arrived for %s", t.patience))
	})
	body := &arrivingBody{transfer: t, stall: stall, cancel: cancel}
	response, err := http.DefaultTransport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		body.stop()
		return nil, err
	}
	stall.Reset(t.patience)
	body.source = response.Body
	body.total = response.ContentLength
	body.isArchive = response.StatusCode == http.StatusOK
	body.report()
	response.Body = body
	return response, nil
}

type arrivingBody struct {
	transfer
	source io.ReadCloser
	stall  *time.Timer
	cancel context.CancelCauseFunc
	// isArchive is false for a redirect or an error page.
	isArchive bool
	// total is negative where the server does not say.
	received, total int64
	reportedAt      time.Time
}

func (b *arrivingBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	if n > 0 {
		b.stall.Reset(b.patience)
		b.received += int64(n)
	}
	if err == io.EOF || time.Since(b.reportedAt) >= b.interval {
		b.report()
	}
	return n, err
}

func (b *arrivingBody) report() {
	if !b.isArchive {
		return
	}
	b.reportedAt = time.Now()
	progress := fmt.Sprintf("%.1f MB", float64(b.received)/1e6)
	if b.total > 0 {
		progress += fmt.Sprintf(" of %.1f MB (%d%%)", float64(b.total)/1e6, 100*b.received/b.total)
	}
	b.log.Info("downloading Postgres", "progress", progress)
}

func (b *arrivingBody) Close() error {
	defer b.stop()
	return b.source.Close()
}

func (b *arrivingBody) stop() {
	b.stall.Stop()
	b.cancel(nil)
}
