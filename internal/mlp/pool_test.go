package mlp

import (
	"slices"
	"testing"
	"time"
)

func TestAPoolDoesEachTaskOnceAndSharesNoCore(t *testing.T) {
	c, perCore, total := newPool(3), make([]int, 3), 0
	for round := range 400 {
		done := make([]int, round%7)
		c.run(len(done), func(core, task int) {
			perCore[core]++ // the race detector sees two goroutines on one core
			done[task]++
			time.Sleep(time.Duration(round%3) * spinTime / 2)
		})
		if total += len(done); !slices.Equal(done, slices.Repeat([]int{1}, len(done))) {
			t.Fatalf("round %d did its tasks %v times", round, done)
		}
	}
	if perCore[0]+perCore[1]+perCore[2] != total || perCore[1] == 0 {
		t.Errorf("the cores did %v of %d tasks", perCore, total)
	}
}
