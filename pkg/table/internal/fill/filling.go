package fill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A Copier writes a sheet in one format, with its blanks filled.
type Copier interface {
	// Takes reports whether it can copy the sheet, so many times.
	Takes(f *Filling) bool
	// Copy writes the sheet once for each draw, and calls [Filling.EachBlank] for each row in turn.
	Copy(ctx context.Context, w io.Writer, f *Filling) error
}

// A TypedSheet is a sheet whose columns have types of their own.
type TypedSheet interface {
	// CanFill reports whether a value can be stored in a column.
	CanFill(position int) bool
	// ScanExact is like Scan, and does not trim.
	ScanExact(ctx context.Context, visit func(cells []string, line int) error) error
}

// A Filling gathers the values for the blanks of a sheet, for a [Copier].
type Filling struct {
	Sheet infer.Sheet
	Draws int

	gaps     *Gaps
	received int       // rows
	values   []float64 // for the blanks, in the order of the output
}

// NewFilling returns a filling that expects g.Rows once for each draw.
func NewFilling(g *Gaps, draws int) *Filling { return &Filling{Sheet: g.sheet, Draws: draws, gaps: g} }

// CheckComplete returns an error unless every row has come.
func (f *Filling) CheckComplete() error {
	if want := f.Draws * len(f.gaps.Rows); f.received < want {
		return fmt.Errorf("only %d of %d rows were completed", f.received, want)
	}
	return nil
}

// Write takes rows as a model has completed them, and keeps only their blank cells.
func (f *Filling) Write(ctx context.Context, completed *table.Frame) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if f.received+completed.Rows > f.Draws*len(f.gaps.Rows) {
		return errors.New("more rows came than have blanks")
	}
	for i := range completed.Rows {
		for _, c := range f.gaps.targets {
			if scalar.IsBlank(f.gaps.frame.At(f.gaps.Rows[f.received%len(f.gaps.Rows)], c.inFrame)) {
				f.values = append(f.values, completed.At(i, c.inModel))
			}
		}
		f.received++
	}
	return nil
}

// EachBlank hands out the values for the blanks of one row of the file.
func (f *Filling) EachBlank(row int, fill func(c *Target, v float64)) error {
	if row >= f.gaps.frame.Rows {
		return errors.New("the file changed while its blanks were being filled")
	}
	for k := range f.gaps.targets {
		if c := &f.gaps.targets[k]; scalar.IsBlank(f.gaps.frame.At(row, c.inFrame)) {
			if v := f.values[0]; !scalar.IsBlank(v) {
				fill(c, v)
			}
			f.values = f.values[1:]
		}
	}
	return nil
}

// DrawName returns a name for the column that numbers the draws.
func (f *Filling) DrawName() string {
	name := "draw"
	for slices.Contains(f.Sheet.Heading().Names, name) {
		name += "_"
	}
	return name
}
