package search

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// A batch ends at either size, so that large cards do not pile up.
	buildBatchSize  = 128
	buildBatchBytes = 1 << 20
	// stallTimeout ends a snapshot on a connection that died without a word.
	stallTimeout = 2 * time.Minute
)

var errStalled = errors.New("the database stopped sending agents")

// build makes an index from one snapshot. Listings are analysed as they are read, and indexed on another core.
func build(ctx context.Context, feed Feed) (*Index, int64, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer watchdog.Stop()

	ix := newIndex()
	batches := make(chan []*analysis, 4)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for batch := range batches {
			for _, a := range batch {
				ix.occupy(a)
			}
		}
	}()
	var batch []*analysis
	batchBytes := 0
	position, err := feed.EachListing(ctx, func(listing Listing) error {
		next := analyse(listing)
		batch = append(batch, next)
		batchBytes += len(next.tokens.data)
		if len(batch) == buildBatchSize || batchBytes >= buildBatchBytes {
			batches <- batch
			batch, batchBytes = nil, 0
			watchdog.Reset(stallTimeout)
		}
		return ctx.Err()
	})
	batches <- batch
	close(batches)
	<-done
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, 0, fmt.Errorf("build the search index: %w", err)
	}
	ix.sortOrders()
	return ix, position, nil
}
