package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow by this much between two collections, or by this share where that is more.
const (
	headroomBytes   = 32 << 20
	headroomPercent = 12
)

// smallHeapLimit holds while the heap is smaller than its headroom. The percentage is then high, and under a burst
// of work it can outlast the small heap by a collection.
const smallHeapLimit = 192 << 20

// tuneCollector replaces Go's default headroom, as much again as the heap. The heap is mostly
// the search index, which is cheap to scan and seldom garbage.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retuneCollector(0)
	}
}

// retuneCollector runs again after each collection.
func retuneCollector(current int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	// Go's least heap is 4 MiB times the percentage, so a smaller heap counts as that size.
	percent := max(int(100*headroomBytes/max(live[0].Value.Uint64(), 4<<20)), headroomPercent)
	if percent != current {
		limit := int64(math.MaxInt64)
		if percent > 100 {
			limit = smallHeapLimit
		}
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
	runtime.AddCleanup(new(*int), retuneCollector, percent)
}
