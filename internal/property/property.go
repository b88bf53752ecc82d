// Package property runs the repository's property tests from a fixed seed, so
// that a test passes or fails the same way on every run. To search further, give
// -rapid.seed=N, or -rapid.seed=0 for a random seed.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// The command line is parsed after this, and so overrides it.
func init() {
	seed := flag.Lookup("rapid.seed")
	if seed.DefValue != "0" {
		return // RAPID_SEED is set
	}
	if err := seed.Value.Set("1"); err != nil {
		panic(err)
	}
}

// Check fails t if it finds a case for which holds fails.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds)
}

// Test is [Check] as a subtest.
func Test(holds func(*rapid.T)) func(*testing.T) { return rapid.MakeCheck(holds) }
