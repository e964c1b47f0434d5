//go:build interop

package main

import "testing"

func TestOfficialJavaScriptClientsWorkAgainstTheBinary(t *testing.T) {
	t.Parallel()
	_, target := serveTides(t)
	target.JavaScript(t, "../../interop")
}
