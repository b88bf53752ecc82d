package infer

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestKeysOfARunHaveDifferentClasses(t *testing.T) {
	for _, prefix := range []string{"", "F", "CUST-"} {
		seen := map[int64]bool{}
		for k := 1; k <= 20000; k++ {
			seen[classOf(prefix+strconv.Itoa(k))] = true
		}
		if len(seen) != 20000 {
			t.Errorf("20,000 keys after %q have %d classes", prefix, len(seen))
		}
	}
}

// With 31 bits, about ten pairs of these would pass for subjects that recur.
func TestRandomKeysOfALargeTableHaveDifferentClasses(t *testing.T) {
	const keys = 200_000
	random, seen := rand.New(rand.NewPCG(1, 2)), make(map[int64]bool, keys)
	for range keys {
		seen[classOf(strconv.FormatUint(random.Uint64(), 16))] = true
	}
	if len(seen) != keys {
		t.Errorf("%d keys have %d classes", keys, len(seen))
	}
}
