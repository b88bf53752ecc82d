package stages

import (
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// Whatever order batches finish in, and whichever are lost, a reader gets to the
// end, and the job never holds more than its window allows.
func TestAWindowIsBoundedAndLosesNothing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		job := &messages.Job{Rows: rapid.Uint64Range(1, 80).Draw(t, "batches"), BatchRows: 1, Detached: rapid.Bool().Draw(t, "detached")}
		w := newWindow(job, 1)
		w.width = rapid.IntRange(1, 6).Draw(t, "width")
		making, stored, losses := []uint64{}, map[uint64]bool{}, 10
		for next := uint64(0); next < job.Rows; {
			if !job.Detached {
				w.onDemand(messages.Demand{Reader: "r", Next: next}, time.Now())
			}
			making = append(making, w.admit()...)
			for _, batch := range w.evict() {
				delete(stored, batch)
			}
			if len(making) > w.width || !job.Detached && len(making)+len(stored) > 2*w.width+trailing {
				t.Fatalf("at batch %d: %d in the making and %d stored", next, len(making), len(stored))
			}
			if stored[next] && (len(making) == 0 || rapid.Bool().Draw(t, "read")) {
				next++
				continue
			}
			if len(making) == 0 {
				t.Fatalf("batch %d is wanted and nothing is in the making", next)
			}
			i := rapid.IntRange(0, len(making)-1).Draw(t, "finished")
			batch := making[i]
			making = slices.Delete(making, i, i+1)
			if losses > 0 && rapid.IntRange(0, 9).Draw(t, "lost") == 0 {
				losses--
				w.reset(making, slices.Collect(maps.Keys(stored)))
			} else {
				stored[batch] = true
				w.finish(batch)
			}
		}
	})
}

func TestJobsShareTheSlotsThatServeThem(t *testing.T) {
	workers := []messages.Worker{
		{Stage: messages.Integrator, Slots: 1}, {Stage: messages.Collector, Slots: 1},
		{Stage: messages.Scorer, Slots: 8, Paired: true, Serves: []string{"mixture"}},
		{Stage: messages.Scorer, Slots: 4, Serves: []string{"mixture", "onnx"}},
	}
	for _, c := range []struct {
		jobs    map[string]int
		service string
		width   int
		missing string
	}{
		{map[string]int{"mixture": 1}, "mixture", 28, ""},
		{map[string]int{"mixture": 3}, "mixture", 10, ""},
		{map[string]int{"mixture": 1, "onnx": 1}, "mixture", 22, ""},
		{map[string]int{"mixture": 1, "onnx": 1}, "onnx", 6, ""},
		{map[string]int{"mixture": 1000}, "mixture", 1, ""},
		{map[string]int{"sk": 1}, "sk", 0, "no scorer serves sk"},
	} {
		if width, missing := share(workers, c.jobs, c.service); width != c.width || missing != c.missing {
			t.Errorf("%s among %v: %d, %q; want %d, %q", c.service, c.jobs, width, missing, c.width, c.missing)
		}
	}
}

func TestAFullStoreShrinksAWindowForAWhile(t *testing.T) {
	w := newWindow(&messages.Job{Rows: 100, BatchRows: 1}, 1)
	w.width = 6
	w.onDemand(messages.Demand{Reader: "r", Next: 20}, time.Now())
	w.reset(nil, []uint64{12, 13, 18, 19, 21, 22, 30})
	w.pressure(true)
	w.evict()
	if kept, made := slices.Collect(maps.Keys(w.stored)), w.admit(); !slices.Equal(kept, []uint64{19}) || !slices.Equal(made, []uint64{20}) {
		t.Errorf("it keeps %v and makes %v", kept, made)
	}
	for range 5 {
		w.pressure(false)
	}
	if made := w.admit(); len(made) != 5 || w.behind() != trailing {
		t.Errorf("five seconds later it makes %v, and keeps %d behind", made, w.behind())
	}
}
