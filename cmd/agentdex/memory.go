package main

import (
	"os"
	"runtime/debug"
)

const (
	gcPercent    = 25
	ballastBytes = 128 << 20
)

// ballast is never touched, so it takes no memory. It counts as live, which keeps a small heap from being collected all the time.
var ballast []byte

// tuneCollector trades Go's default headroom, as much again as the heap, for a quarter:
// the heap is mostly the search index, which is cheap to scan and seldom garbage.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastBytes)
		debug.SetGCPercent(gcPercent)
	}
}
