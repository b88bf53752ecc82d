package messages

import "cmp"

// An Event is the subject matter of [News].
type Event string

// The events in a job's life.
const (
	Stored   Event = "stored"   // the samples of Batch can be read
	Returned Event = "returned" // a worker gave Batch up; Progress.Waiting may say why
	Held     Event = "held"     // a worker is busy with Batch, and has been for a while
	Changed  Event = "changed"  // the job's record has changed, or it has a new noiser
	Report   Event = "report"   // the noiser's Progress, every second
)

// News tells whoever follows a job that there is something to look at. The
// streams and the job's record hold the truth; news only saves polling them.
type News struct {
	Event    Event    `json:"event"`
	Batch    uint64   `json:"batch"`
	Progress Progress `json:"progress"`
	State    State    `json:"state,omitempty"` // after a change, unless the job has been removed
}

// Validate implements [Header].
func (n *News) Validate() error { return n.Progress.validate() }

// A Demand says that a reader of an attached job is alive and has every batch
// below Next. Readers repeat it twice a second.
type Demand struct {
	Reader string `json:"reader"`
	Next   uint64 `json:"next"`
	Gone   bool   `json:"gone"` // it has stopped reading
}

// Validate implements [Header].
func (d *Demand) Validate() error {
	return cmp.Or(CheckID(d.Reader), within("the next batch", d.Next, 0, maxRow))
}

// A Start is the first [Demand] of a small job's submitter, and wakes a noiser. It
// brings the record, so that the noiser can make the batches at once.
type Start struct {
	Job    Job    `json:"job"`
	Reader string `json:"reader"`
}

// Validate implements [Header].
func (s *Start) Validate() error { return cmp.Or(s.Job.Validate(), CheckID(s.Reader)) }
