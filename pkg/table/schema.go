// Package table holds rows as typed columns.
//
// A [Schema] says what the columns are and how their cells are spelled. A
// [Frame] holds rows of one schema. Whatever its kind, a cell is one float64,
// and NaN is a blank: see [Kind]. A cloud of points, or a stack of images, is a
// frame whose schema has a Shape, and is held as one row-major block.
//
// Rows come from a [Source] and go to a [Sink]. Package formats makes those for
// files. This package knows nothing of file formats, nor of models.
package table

import (
	"errors"
	"fmt"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
)

// Limits on what a schema describes.
const (
	MaxColumns   = 100_000 // of a table, or of points with named columns
	maxPointSize = 1 << 24 // numbers in one point or image
	MaxLevels    = 100_000 // of one category
	maxAxes      = 8
)

// An Element is the type of the numbers in a block of points.
type Element string

// The elements of points.
const (
	Float32 Element = "float32"
	Float64 Element = "float64"
	Int8    Element = "int8"
)

var elementBytes = map[Element]int{Float32: 4, Float64: 8, Int8: 1}

// A Schema describes the rows of a table or of a cloud of points. It is stored
// in model files and sent in messages, so it holds no cell of an identifier.
type Schema struct {
	// Columns are those of a table. For points they are absent, or give a name
	// to each coordinate.
	Columns []Column `json:"columns,omitempty"`
	// Headerless says that the names were made up, as the file had none, and
	// that text output has no header.
	Headerless bool `json:"headerless,omitempty"`
	// Header has the rows of a header that has several, with a cell for each column.
	// Text output has them in place of the names.
	Header [][]string `json:"header,omitempty"`

	// Shape is that of one point: {2} in the plane, {3, 32, 32} for a colour
	// image. It is empty for a table.
	Shape   []int   `json:"shape,omitempty"`
	Element Element `json:"element,omitempty"` // of points
}

// PointSchema returns the schema of points of a shape. Without names, text
// output has no header.
func PointSchema(element Element, shape []int, names []string) *Schema {
	s := &Schema{Shape: shape, Element: element, Headerless: len(names) == 0}
	for _, name := range names {
		s.Columns = append(s.Columns, Column{Name: name, Kind: Real, Decimals: AllDecimals})
	}
	return s
}

// IsPoints reports whether rows are points or images, not a table's.
func (s *Schema) IsPoints() bool { return len(s.Shape) > 0 }

// Width returns the number of cells in a row.
func (s *Schema) Width() int {
	if !s.IsPoints() {
		return len(s.Columns)
	}
	n := 1
	for _, size := range s.Shape {
		n *= size
	}
	return n
}

// Name returns the name of column j, counted from 0.
func (s *Schema) Name(j int) string {
	if len(s.Columns) == 0 {
		return wording.PositionName(j)
	}
	return s.Columns[j].Name
}

// Names returns the names of all columns.
func (s *Schema) Names() []string {
	names := make([]string, s.Width())
	for j := range names {
		names[j] = s.Name(j)
	}
	return names
}

// HeaderRows returns the rows that text output starts with: none, the names, or several.
func (s *Schema) HeaderRows() [][]string {
	switch {
	case s.Headerless || len(s.Columns) == 0:
		return nil
	case len(s.Header) > 0:
		return s.Header
	}
	return [][]string{s.Names()}
}

// RowBytes returns the size of a row in [Frame.AppendBinary].
func (s *Schema) RowBytes() int {
	if s.IsPoints() {
		return s.Width() * elementBytes[s.Element]
	}
	n := 0
	for j := range s.Columns {
		n += s.Columns[j].cellBytes()
	}
	return n
}

// Validate checks a schema that came from a file or a message.
func (s *Schema) Validate() error {
	if s == nil || len(s.Columns) == 0 && !s.IsPoints() {
		return errors.New("the schema has no columns")
	}
	if err := CheckWidth(len(s.Columns)); err != nil {
		return err
	}
	if s.IsPoints() {
		if err := s.validatePoints(); err != nil {
			return err
		}
	}
	for _, row := range s.Header {
		if len(row) != len(s.Columns) {
			return fmt.Errorf("a row of the header has %d cells for %d columns", len(row), len(s.Columns))
		}
	}
	seen := make(map[string]bool, len(s.Columns))
	for j := range s.Columns {
		c := &s.Columns[j]
		if seen[c.Name] {
			return fmt.Errorf("two columns are named %q", c.Name)
		}
		seen[c.Name] = true
		if err := c.validate(); err != nil {
			return fmt.Errorf("column %q: %w", wording.Clip(c.Name), err)
		}
	}
	return nil
}

// CheckWidth refuses more than [MaxColumns] columns.
func CheckWidth(columns int) error {
	if columns > MaxColumns {
		return advice.Mark(ErrLimit, fmt.Errorf("%d columns are more than the limit of %d", columns, MaxColumns))
	}
	return nil
}

func (s *Schema) validatePoints() error {
	if elementBytes[s.Element] == 0 {
		return fmt.Errorf("points cannot hold %q", s.Element)
	}
	if len(s.Shape) > maxAxes {
		return advice.Mark(ErrLimit, fmt.Errorf("a point with %d axes has more than the limit of %d", len(s.Shape), maxAxes))
	}
	n := 1
	for _, size := range s.Shape {
		if size < 1 || size > maxPointSize/n {
			return fmt.Errorf("a point of shape %v does not have between 1 and %d numbers", s.Shape, maxPointSize)
		}
		n *= size
	}
	if len(s.Columns) != 0 && len(s.Columns) != n {
		return fmt.Errorf("%d names do not fit points of shape %v", len(s.Columns), s.Shape)
	}
	return nil
}
