// Package codec maps the user's columns to a model's coordinates and back.
//
// Points keep their geometry: they get a shift for each column and one common
// scale. The columns of a table each have a map of their own.
//
// A codec is stored apart from a model's weights, as JSON, so that rows can be
// decoded by a process that never loads the model.
package codec

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/columns/cells"
	"github.com/ebb-sampler/ebb/internal/columns/onehot"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Mapping is one way of writing rows in a model's coordinates. Nothing changes
// it once it is made, and it is safe for concurrent use.
type Mapping interface {
	// Schema describes decoded rows.
	Schema() *table.Schema
	// Dim returns the number of values in a row, in the model's coordinates.
	Dim() int
	// GivenDim returns the number of values in a row of [diffusion.Batch.Given],
	// or 0 if nothing can be given.
	GivenDim() int

	// Encode returns the rows of f in the model's coordinates. The seed places
	// any tied values within the interval that they share.
	Encode(f *table.Frame, seed uint64) (diffusion.Batch, error)
	// Decode returns the user's columns for finished rows, keeping to what x.Given
	// fixes. A row depends on its own values, the batch's seed and its number alone.
	// The batch must have the mapping's Dim, and its GivenDim or nothing given.
	Decode(x diffusion.Batch) *table.Frame

	// Given returns one row of [diffusion.Batch.Given] for conditions of the forms
	// COLUMN=VALUE and COLUMN=LO..HI, or nil for none. A range holds both its ends,
	// and either may be left out. An empty value is a blank. A value unlike any that
	// the model saw is refused, and the error names the nearest.
	Given(conditions []string) ([]float32, error)
	// GivenRows returns a row of [diffusion.Batch.Given] for each row of a table: its
	// cells are fixed, and its blanks are to be filled. Columns are matched by name.
	GivenRows(f *table.Frame) ([]float32, error)

	// Validate checks a mapping that came from a file or a message.
	Validate() error
	json.Marshaler
}

// A Codec holds one model's mapping, and reads a stored mapping of any kind.
type Codec struct{ Mapping }

// IsPoints reports whether rows are points or images, not a table's.
func (c *Codec) IsPoints() bool { return c.Schema().IsPoints() }

// version is the latest version of a codec's JSON.
const version = cells.Version

// UnmarshalJSON reads a codec and checks all of it.
func (c *Codec) UnmarshalJSON(text []byte) error {
	var head struct {
		Version int
		Schema  struct{ Shape []int }
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return err
	}
	var m Mapping
	var err error
	switch {
	case head.Version == 0:
		err = errNoCodec
	case head.Version < 0 || head.Version > version:
		err = fmt.Errorf("the codec has version %d and this release reads up to version %d: upgrade Ebb", head.Version, version)
	case len(head.Schema.Shape) > 0:
		m, err = parsePoints(text)
	case head.Version == 1:
		m, err = onehot.Parse(text)
	default:
		m, err = cells.Parse(text)
	}
	if err == nil {
		c.Mapping = m
	}
	return err
}

var errNoCodec = errors.New("the model has no codec")

// Validate checks a codec that came from a file or a message.
func (c *Codec) Validate() error {
	if c == nil || c.Mapping == nil {
		return errNoCodec
	}
	return c.Mapping.Validate()
}
