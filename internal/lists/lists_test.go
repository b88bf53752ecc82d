package lists

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestNthIsWhatSortingGives(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for n := 1; n < 200; n++ {
		values, k := make([]int, n), random.IntN(n)
		for i := range values {
			values[i] = random.IntN(1 + n%7*n)
		}
		if want := slices.Sorted(slices.Values(values))[k]; Nth(values, k) != want {
			t.Fatalf("place %d of %v is not %d", k, values, want)
		}
	}
}

func TestOrderKeepsTies(t *testing.T) {
	values := []int{2, 1, 2, 0, 1}
	if got := Order(len(values), func(i, k int) int { return values[i] - values[k] }); !slices.Equal(got, []int{3, 1, 4, 0, 2}) {
		t.Error(got)
	}
}

func TestEvenly(t *testing.T) {
	for most, want := range map[int][]string{0: {}, 3: {"0", "2", "4"}, 9: {"0", "1", "2", "3", "4", "5"}} {
		if got := Evenly(UpTo[int](6), most, strconv.Itoa); !slices.Equal(got, want) {
			t.Errorf("at most %d: %q", most, got)
		}
	}
}
