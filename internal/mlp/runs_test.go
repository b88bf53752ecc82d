package mlp

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRunsTakeEachRowOnceInAPass(t *testing.T) {
	for _, rows := range []int{1, 5, 16, 203} {
		c := Config{Run: 16, Random: rand.New(rand.NewPCG(1, 2))}
		for i := range rows {
			c.Training = append(c.Training, int32(3*i))
		}
		trainer, taken := &trainer{Config: c, minibatch: make([]int32, 7)}, []int32(nil)
		for range rows {
			trainer.nextMinibatch()
			taken = append(taken, trainer.minibatch...)
		}
		for pass := range slices.Chunk(taken, rows) {
			if slices.Sort(pass); !slices.Equal(pass, c.Training) {
				t.Fatalf("a pass over %d rows took %v", rows, pass)
			}
		}
	}
}

func TestAPlateauIsJudgedByTheLaterHalfOfTheUpdates(t *testing.T) {
	for _, c := range []struct {
		halfway, now float64
		stops        bool
	}{{3.0005, 3, true}, {3.01, 3, false}, {0.002, 0.0015, false}, {0.00003, 0.00001, true}} {
		v := &validator{trainer: &trainer{Config: Config{Plateau: 0.001}}, first: 9, best: c.now, checks: []measurement{{500, c.halfway}, {900, c.now}}}
		if v.onPlateau(1000) != c.stops {
			t.Errorf("%+v: the opposite happened", c)
		}
	}
}
