package messages

import (
	"cmp"
	"fmt"
	"strings"
)

// A Stage is one of the four roles in the pipeline.
type Stage string

// The stages.
const (
	Noiser     Stage = "noiser"
	Integrator Stage = "integrator"
	Scorer     Stage = "scorer"
	Collector  Stage = "collector"
)

// Stages lists the stages in the order in which a row meets them.
var Stages = []Stage{Noiser, Integrator, Scorer, Collector}

// A Worker is how a running stage announces itself.
type Worker struct {
	ID       string `json:"id"`
	Stage    Stage  `json:"stage"`
	Host     string `json:"host"`
	Numerics int    `json:"numerics"`
	Slots    int    `json:"slots"`             // computations that it can run at once
	Leaving  bool   `json:"leaving,omitempty"` // it takes no more work
	Trouble  string `json:"trouble,omitempty"` // what keeps it from its work
	Load     Load   `json:"load"`

	// Serves lists the [Model.Service] of all that a scorer can evaluate.
	Serves []string `json:"serves,omitempty"`
	// Paired says that a scorer shares its process with an integrator.
	Paired bool `json:"paired,omitempty"`
	// Solves says that a scorer takes a [ScoreRequest] that names a plan.
	Solves bool `json:"solves,omitempty"`
	// Jobs counts a noiser's running jobs by their [Model.Service].
	Jobs map[string]int `json:"jobs,omitempty"`
}

// Load is what a worker has done since it started, and what awaits it.
type Load struct {
	BusySeconds float64 `json:"busy_seconds"` // computing, summed over its slots
	WaitSeconds float64 `json:"wait_seconds"` // holding work, but waiting for a slot, a scorer or the store
	BusyShare   float64 `json:"busy_share"`   // of its slots' time, over the last second
	Backlog     int64   `json:"backlog"`      // batches, requests or jobs not yet begun
	Batches     int64   `json:"batches"`
	Rows        int64   `json:"rows"`
	Retries     int64   `json:"retries"`    // work that had to be asked for, or done, again
	Duplicates  int64   `json:"duplicates"` // results dropped because they were already stored
}

// Validate implements [Header].
func (w *Worker) Validate() error {
	err := cmp.Or(CheckID(w.ID), within("the number of slots", w.Slots, 1, maxSlots),
		within("the length of the trouble", len(w.Trouble), 0, maxText))
	for _, n := range w.Jobs {
		err = cmp.Or(err, within("the number of jobs", n, 0, 1<<20))
	}
	return err
}

// TroubleOf returns what the first of a stage's workers that is in trouble says, or "".
func TroubleOf(workers []Worker, stage Stage) string {
	for _, w := range workers {
		if w.Stage == stage && w.Trouble != "" {
			return Clip(fmt.Sprintf("the %s on %s: %s", stage, w.Host, w.Trouble))
		}
	}
	return ""
}

// OutageOf returns what to add to the news that no scorer serves a model, if that is
// because it is down in one of them. Such a scorer's trouble starts with the model's
// [Model.Service], of which service may be the part up to the fingerprint.
func OutageOf(workers []Worker, service string) string {
	for _, w := range workers {
		if strings.HasPrefix(w.Trouble, service) {
			return fmt.Sprintf("; on %s, %s", w.Host, w.Trouble)
		}
	}
	return ""
}
