//go:build unix && !linux

package local

func newDraft(dir string) (draft, error) { return newWatchedDraft(dir) }
