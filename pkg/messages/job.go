package messages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A State is how far a job has come.
type State string

// The states of a job.
const (
	Uploading State = "uploading" // its client is still storing its blobs
	Queued    State = "queued"    // no noiser has reported on it yet
	Running   State = "running"
	Paused    State = "paused" // attached, and nobody is reading it
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Active reports whether a job in this state needs a noiser.
func (s State) Active() bool { return s == Queued || s == Running || s == Paused }

// Ended reports whether no more work is due.
func (s State) Ended() bool { return s == Done || s == Failed || s == Cancelled }

// A Job is the record of one run. It is small: whatever grows with the model
// or the number of steps is in a blob that the record names by its hash.
type Job struct {
	ID       string `json:"id"`
	Numerics int    `json:"numerics"` // only workers of this version touch the job

	Model    Model  `json:"model"`
	Seed     uint64 `json:"seed"`
	FirstRow uint64 `json:"first_row"`
	Rows     uint64 `json:"rows"` // 0 for a job without end
	Input    Input  `json:"input"`
	Order    Blob   `json:"order"`  // an [Order]
	Codec    Blob   `json:"codec"`  // a codec.Codec, in JSON
	Schema   Blob   `json:"schema"` // the table.Schema of its samples, in JSON
	RowBytes int    `json:"row_bytes"`
	ExtraDim int    `json:"extra_dim,omitempty"` // the extra columns of a finished batch
	Tallies  int    `json:"tallies,omitempty"`   // the last so many of them are summed for each [Sample]

	Detached bool          `json:"detached"`
	Keep     time.Duration `json:"keep"` // how long it outlives its last activity

	// These two are written once, before the first batch: by the client of a small job,
	// or else by the noiser. Until then BatchRows is the size asked for, or 0.
	Plan      Blob `json:"plan"` // a [Plan]
	BatchRows int  `json:"batch_rows"`
	// Small says that the job's round trips would outweigh its work. Its record then
	// travels with its batches, and one request takes a batch through all its steps.
	Small bool `json:"small,omitempty"`

	State    State     `json:"state"`
	Cause    string    `json:"cause"` // why it failed
	Progress Progress  `json:"progress"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"-"` // when the record was last written, by the server's clock
	Revision uint64    `json:"-"` // of the record in its bucket, or 0 if that is not known
}

// Progress is what a job's noiser reports of it.
type Progress struct {
	Rows      uint64 `json:"rows"`      // rows finished
	Delivered uint64 `json:"delivered"` // batches below it may have been deleted
	Waiting   string `json:"waiting"`   // what holds the job up, if anything
}

// A Model names what scorers are to evaluate: a stored file, or code that they
// were started with.
type Model struct {
	Name        string                    `json:"name"` // for people, and to find a served model
	Kind        string                    `json:"kind"` // of a stored model
	File        Blob                      `json:"file"`
	Fingerprint string                    `json:"fingerprint"` // of a served model
	Options     diffusion.DenoiserOptions `json:"options"`
}

// Service returns what a scorer must list in [Worker].Serves to evaluate m.
func (m Model) Service() string {
	if m.Kind != "" {
		return m.Kind
	}
	return m.Name + "@" + m.Fingerprint
}

func (m Model) validate() error {
	return cmp.Or(
		within("the length of the model's name", len(m.Name)+len(m.Kind)+len(m.Fingerprint), 0, maxText),
		within("the length of the precision", len(m.Options.Precision), 0, maxText),
		within("the guidance", m.Options.Guidance, -1e6, 1e6),
		m.File.validate("the model"))
}

// Input describes what a job's rows start from: float32 records of Dim values
// of the row and GivenDim given values. Row i takes record i mod Rows.
type Input struct {
	Blob     Blob `json:"blob"`
	Rows     int  `json:"rows"`
	Dim      int  `json:"dim"`
	GivenDim int  `json:"given_dim"`
}

func (in Input) validate() error {
	err := cmp.Or(
		in.Blob.validate("the input"),
		within("the number of input rows", in.Rows, 0, maxBlobSize/4),
		within("the input's dimension", in.Dim, 0, maxDim),
		within("the number of given values", in.GivenDim, 0, maxDim))
	if err == nil && (in.Blob.Size != 4*int64(in.Rows)*int64(in.Dim+in.GivenDim) || (in.Rows == 0) != (in.Dim+in.GivenDim == 0)) {
		return errors.New("the input's size does not match its shape")
	}
	return err
}

// Validate implements [Header].
func (j *Job) Validate() error {
	switch {
	case !j.State.Active() && !j.State.Ended() && j.State != Uploading:
		return fmt.Errorf("unknown state %.40q", j.State)
	case j.Detached && j.Rows == 0:
		return errors.New("a job without end cannot be detached")
	case j.Small && !j.Planned():
		return errors.New("a small job has no plan")
	case j.Planned() && j.BatchRows == 0:
		return errors.New("the plan has no batch size")
	}
	return cmp.Or(
		CheckID(j.ID), j.Model.validate(), j.Input.validate(),
		j.Order.validate("the order"), j.Plan.validate("the plan"),
		j.Codec.validate("the codec"), j.Schema.validate("the schema"),
		within("the first row", j.FirstRow, 0, maxRow-1),
		within("the number of rows", j.Rows, 0, maxRow-j.FirstRow),
		within("the size of a row", j.RowBytes, 0, 64*maxDim),
		within("the number of extra columns", j.ExtraDim, 0, maxDim),
		within("the number of tallies", j.Tallies, 0, min(j.ExtraDim, 16)),
		within("the batch size", j.BatchRows, 0, 1<<30),
		within("the time to keep the job", j.Keep, 0, 365*24*time.Hour),
		within("the length of the cause", len(j.Cause), 0, maxText),
		j.Progress.validate())
}

func (p Progress) validate() error {
	return within("the length of the status", len(p.Waiting), 0, maxText)
}

// NoNoiser is what a job waits for when there is no noiser to say so.
const NoNoiser = "no noiser is leading the job"

// Waiting returns what holds the job up, if anything, given the live workers.
func (j *Job) Waiting(workers []Worker) string {
	if j.State.Active() && !slices.ContainsFunc(workers, func(w Worker) bool { return w.Stage == Noiser }) {
		return NoNoiser
	}
	if j.State.Active() { // a noiser that is in trouble cannot write that in the record
		return cmp.Or(TroubleOf(workers, Noiser), j.Progress.Waiting)
	}
	return j.Progress.Waiting
}

// Planned reports whether the plan is frozen.
func (j *Job) Planned() bool { return j.Plan != Blob{} }

// Delivered reports whether the job is attached, and its reader has had every row.
func (j *Job) Delivered() bool { return !j.Detached && j.State == Done }

// Length returns the number of rows that the job can reach.
func (j *Job) Length() uint64 { return cmp.Or(j.Rows, maxRow-j.FirstRow) }

// Batches returns the number of batches in a planned job.
func (j *Job) Batches() uint64 { return (j.Length()-1)/uint64(j.BatchRows) + 1 }

// Span returns the first row and the number of rows of one of those batches.
func (j *Job) Span(batch uint64) (firstRow uint64, rows int) {
	before := batch * uint64(j.BatchRows)
	return j.FirstRow + before, int(min(uint64(j.BatchRows), j.Length()-before))
}

// briefly is how long the record of an attached job outlives its owner's use of it.
const briefly = time.Minute

// Expires returns when the job will be removed, unless it changes before then.
// A job that is queued or running does not expire.
func (j *Job) Expires() (at time.Time, ok bool) {
	switch {
	case j.State == Queued || j.State == Running:
		return time.Time{}, false
	case j.State == Uploading:
		return j.Updated.Add(time.Hour), true
	case !j.Detached && (j.State == Done || j.State == Cancelled):
		return j.Updated.Add(min(j.Keep, briefly)), true
	}
	return j.Updated.Add(j.Keep), true
}
