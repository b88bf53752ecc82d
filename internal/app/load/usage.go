package load

import (
	"slices"

	"github.com/ebb-sampler/ebb/pkg/messages"
)

// saturated is the busy share from which a stage counts as the bottleneck.
const saturated = 0.7

// Usage says how hard each stage worked.
type Usage struct {
	// Busy is the share of each stage's slots that was spent computing.
	Busy map[messages.Stage]float64 `json:"busy"`
	// Bottleneck is the busiest stage, or "none" if all had time to spare: then
	// the limit is the load itself, the broker or the network.
	Bottleneck string `json:"bottleneck"`
}

// UsageOf compares the workers' counters at the two ends of a period.
func UsageOf(before, after []messages.Worker, seconds float64) Usage {
	busy, slots := map[messages.Stage]float64{}, map[messages.Stage]float64{}
	for _, w := range after {
		busy[w.Stage] += w.Load.BusySeconds
		slots[w.Stage] += float64(w.Slots)
		if i := slices.IndexFunc(before, func(old messages.Worker) bool { return old.ID == w.ID }); i >= 0 {
			busy[w.Stage] -= before[i].Load.BusySeconds
		}
	}
	u, highest := Usage{Busy: map[messages.Stage]float64{}, Bottleneck: "none"}, saturated
	for _, stage := range messages.Stages {
		u.Busy[stage] = min(1, busy[stage]/max(1, slots[stage])/seconds)
		if u.Busy[stage] >= highest {
			u.Bottleneck, highest = string(stage), u.Busy[stage]
		}
	}
	return u
}
