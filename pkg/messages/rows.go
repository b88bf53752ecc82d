package messages

import (
	"cmp"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/raw"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A Shape describes a body of float32: Rows × Dim values, then Rows × GivenDim
// given values, then Rows × ExtraDim values of extra columns.
type Shape struct {
	Rows     int `json:"rows"`
	Dim      int `json:"dim"`
	GivenDim int `json:"given_dim"`
	ExtraDim int `json:"extra_dim,omitempty"`

	Seed     uint64 `json:"seed,omitempty"`
	FirstRow uint64 `json:"first_row,omitempty"`
}

// ShapeOf returns the shape of x.
func ShapeOf(x diffusion.Batch) Shape {
	return Shape{x.Rows, x.Dim, x.GivenDim(), x.ExtraDim(), x.Seed, x.FirstRow}
}

// Validate implements [Header].
func (s Shape) Validate() error {
	return cmp.Or(
		within("the number of rows", s.Rows, 1, 1<<30),
		within("the dimension", s.Dim, 1, maxDim),
		within("the number of given values", s.GivenDim, 0, maxDim),
		within("the number of extra columns", s.ExtraDim, 0, maxDim))
}

// Batch returns the rows in a body of this shape, and may share its memory.
func (s Shape) Batch(body []byte) (diffusion.Batch, error) {
	if want := 4 * int64(s.Rows) * int64(s.Dim+s.GivenDim+s.ExtraDim); int64(len(body)) != want {
		return diffusion.Batch{}, fmt.Errorf("%w: its body has %d bytes, not %d", ErrMalformed, len(body), want)
	}
	values, given, extra := raw.Numbers[float32](body), s.Rows*s.Dim, s.Rows*(s.Dim+s.GivenDim)
	return diffusion.Batch{
		Rows: s.Rows, Dim: s.Dim, Data: values[:given:given], Given: values[given:extra:extra], Extra: values[extra:],
		Seed: s.Seed, FirstRow: s.FirstRow,
	}, nil
}

// A batchHeader heads a noised or finished batch.
type batchHeader struct {
	Shape `json:",inline"`
	Job   *Job `json:"job,omitempty"`
}

// Validate implements [Header].
func (h *batchHeader) Validate() error {
	if h.Job == nil {
		return h.Shape.Validate()
	}
	return cmp.Or(h.Shape.Validate(), h.Job.Validate())
}

// EncodeBatch returns the message of a noised or finished batch. Its subject
// says which batch of which job it is.
func EncodeBatch(x diffusion.Batch) []byte { return EncodeBatchOf(&Job{}, x) }

// EncodeBatchOf is EncodeBatch, and adds the record of a job that is small.
func EncodeBatchOf(job *Job, x diffusion.Batch) []byte {
	return Encode(headerOf(job, ShapeOf(x)), raw.Bytes(x.Data), raw.Bytes(x.Given), raw.Bytes(x.Extra))
}

func headerOf(job *Job, s Shape) *batchHeader {
	header := &batchHeader{Shape: s}
	if job.Small {
		header.Job = new(*job)
		header.Job.Progress = Progress{} // its text could outgrow the room for a header
	}
	return header
}

// NewBatch returns the message of a batch of zeros, with room for the job's given
// values, and its rows. Once they are filled, [UpdateBatch] need not copy them.
func NewBatch(job *Job, rows, dim int) (message []byte, x diffusion.Batch) {
	s := Shape{Rows: rows, Dim: dim, GivenDim: job.Input.GivenDim}
	header := Encode(headerOf(job, s))
	message = make([]byte, len(header)+4*rows*(dim+s.GivenDim))
	x, _ = s.Batch(message[copy(message, header):]) // it has that size
	return message, x
}

// UpdateBatch is EncodeBatchOf for rows that were read from a message and then changed.
// It returns that message if they still lie in it.
func UpdateBatch(message []byte, job *Job, x diffusion.Batch) []byte {
	body := len(message) - 4*(len(x.Data)+len(x.Given))
	if len(x.Extra) == 0 && len(x.Data) > 0 && body >= 0 && &message[body] == &raw.Bytes(x.Data)[0] {
		return message
	}
	return EncodeBatchOf(job, x)
}

// DecodeBatch undoes EncodeBatch.
func DecodeBatch(data []byte) (diffusion.Batch, error) {
	_, x, err := DecodeBatchOf(data)
	return x, err
}

// DecodeBatchOf undoes EncodeBatchOf. The record is nil unless the job is small.
func DecodeBatchOf(data []byte) (*Job, diffusion.Batch, error) {
	var header batchHeader
	body, err := Decode(data, &header)
	if err != nil {
		return nil, diffusion.Batch{}, err
	}
	x, err := header.Batch(body)
	return header.Job, x, err
}

// A Sample heads a batch of finished rows. Its body is a table.Frame of the
// job's schema, in binary form.
type Sample struct {
	FirstRow uint64 `json:"first_row"`
	Rows     int    `json:"rows"`
	// Tallies sums what the plan says of each row, such as that it is in doubt.
	Tallies []float64 `json:"tallies,omitempty"`
}

// Validate implements [Header].
func (s Sample) Validate() error {
	return cmp.Or(within("the first row", s.FirstRow, 0, maxRow), within("the number of rows", s.Rows, 1, 1<<30))
}
