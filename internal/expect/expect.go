// Package expect holds the assertions that tests of several packages share.
package expect

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentdex-project/agentdex/internal/explain"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// Must is for steps that cannot fail unless the test is broken.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ErrOf returns the error of a call that has two results.
func ErrOf[T any](_ T, err error) error { return err }

// OK ends the test at an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Same ends the test where two values differ. Nil and empty count as the same.
func Same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// Fault demands an error of a kind, whose message has each of some phrases.
func Fault(t testing.TB, err error, kind fault.Kind, phrases ...string) {
	t.Helper()
	lacks := func(phrase string) bool { return !strings.Contains(err.Error(), phrase) }
	if err == nil || explain.Error(err).Kind != kind || slices.ContainsFunc(phrases, lacks) {
		t.Fatalf("got the error %#v, want kind %d with %q", err, kind, phrases)
	}
}
