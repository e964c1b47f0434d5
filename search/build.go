package search

import (
	"context"
	"fmt"

	"agentdex/card"
)

const buildBatchSize = 128

// build makes an index from one snapshot. Listings are analysed as they are read, and indexed on another core.
func build(ctx context.Context, feed Feed) (*Index, int64, error) {
	ix := newIndex()
	batches, done := make(chan []*analysis, 4), make(chan struct{})
	go func() {
		defer close(done)
		for batch := range batches {
			for _, a := range batch {
				ix.occupy(a)
			}
		}
	}()
	var batch []*analysis
	position, err := feed.EachListing(ctx, func(listing card.Listing) error {
		if batch = append(batch, analyse(listing)); len(batch) == buildBatchSize {
			batches <- batch
			batch = nil
		}
		return ctx.Err()
	})
	batches <- batch
	close(batches)
	<-done
	if err != nil {
		return nil, 0, fmt.Errorf("build the search index: %w", err)
	}
	ix.sortOrders()
	return ix, position, nil
}
