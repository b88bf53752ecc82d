package infer

import (
	"strconv"
	"testing"
)

func TestKeysOfARunHaveDifferentClasses(t *testing.T) {
	for _, prefix := range []string{"", "F", "CUST-"} {
		seen := map[int32]bool{}
		for k := 1; k <= 20000; k++ {
			seen[classOf(prefix+strconv.Itoa(k))] = true
		}
		if len(seen) != 20000 {
			t.Errorf("20,000 keys after %q have %d classes", prefix, len(seen))
		}
	}
}
