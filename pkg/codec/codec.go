// Package codec maps the user's columns to a model's coordinates and back.
//
// Points keep their geometry: they get a shift for each column and one common
// scale. A column of a table becomes [Part]s: a one-hot choice among its blank
// and its frequent values, and a standard normal number for the other values.
//
// A codec is stored apart from a model's weights, as JSON, so that rows can be
// decoded by a process that never loads the model.
package codec

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// version is that of a codec's JSON.
const version = 1

// A Codec maps one model's rows to the user's columns. Nothing changes a codec
// once it is made, and it is safe for concurrent use.
type Codec struct {
	stored

	// What a table's columns lay out.
	parts         []Part
	dim, givenDim int
}

// stored is the part of a codec that its JSON holds.
type stored struct {
	Version int           `json:"version"`
	Columns *table.Schema `json:"schema"`

	Shift []float64 `json:"shift,omitempty"`
	Scale float64   `json:"scale,omitempty"`
	Label *label    `json:"label,omitempty"`

	Maps []*column `json:"maps,omitempty"`
}

// Schema describes decoded rows.
func (c *Codec) Schema() *table.Schema { return c.Columns }

// IsPoints reports whether rows are points or images, not a table's.
func (c *Codec) IsPoints() bool { return c.Columns.IsPoints() }

// Dim returns the number of values in a row, in the model's coordinates.
func (c *Codec) Dim() int {
	if c.IsPoints() {
		return c.Columns.Width()
	}
	return c.dim
}

// GivenDim returns the number of values in a row of [diffusion.Batch.Given], or
// 0 if nothing can be given.
func (c *Codec) GivenDim() int {
	if c.Label != nil {
		return 1
	}
	return c.givenDim
}

// Encode returns the rows of f in the model's coordinates. The seed places a
// table's tied values within the interval that they share.
func (c *Codec) Encode(f *table.Frame, seed uint64) (diffusion.Batch, error) {
	if c.IsPoints() {
		return c.encodePoints(f)
	}
	return c.encodeTable(f, seed)
}

// Decode returns the user's columns for finished rows, keeping to what x.Given
// fixes. Row i depends on row i of x and on firstRow+i alone. The batch must
// have the codec's Dim, and its GivenDim or nothing given.
func (c *Codec) Decode(x diffusion.Batch, firstRow uint64) *table.Frame {
	if c.IsPoints() {
		return c.decodePoints(x)
	}
	return c.decodeTable(x, firstRow)
}

// MarshalJSON returns the codec's stored form.
func (c *Codec) MarshalJSON() ([]byte, error) { return json.Marshal(c.stored) }

// UnmarshalJSON reads a codec and checks all of it.
func (c *Codec) UnmarshalJSON(text []byte) error {
	*c = Codec{}
	if err := json.Unmarshal(text, &c.stored); err != nil {
		return err
	}
	if err := c.Validate(); err != nil {
		return err
	}
	c.layOut()
	return nil
}

// Validate checks a codec that came from a file or a message.
func (c *Codec) Validate() error {
	switch {
	case c == nil || c.Version == 0:
		return errors.New("the model has no codec")
	case c.Version != version:
		return fmt.Errorf("the codec has version %d and this release reads version %d: upgrade Ebb", c.Version, version)
	}
	if err := c.Columns.Validate(); err != nil {
		return err
	}
	if c.IsPoints() {
		return c.validatePoints()
	}
	return c.validateTable()
}
