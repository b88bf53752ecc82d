package messages

import "cmp"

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
	Load     Load   `json:"load"`

	// Serves lists the [Model.Service] of all that a scorer can evaluate.
	Serves []string `json:"serves,omitempty"`
	// Paired says that a scorer shares its process with an integrator.
	Paired bool `json:"paired,omitempty"`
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
	err := cmp.Or(CheckID(w.ID), within("the number of slots", w.Slots, 1, maxSlots))
	for _, n := range w.Jobs {
		err = cmp.Or(err, within("the number of jobs", n, 0, 1<<20))
	}
	return err
}
