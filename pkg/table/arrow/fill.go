package arrow

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/fill"
)

// A copier writes Arrow data again, in its own types, with its blanks filled.
type copier struct{ start startWriter }

func (copier) Takes(f *fill.Filling) bool {
	_, ok := f.Sheet.(*sheet)
	return ok
}

// A patch has the values for the blanks of one column, in all draws.
type patch struct {
	values array.Builder
	rows   []int // rising, and counted through the draws
}

func (c copier) Copy(ctx context.Context, w io.Writer, f *fill.Filling) error {
	s := f.Sheet.(*sheet)
	patches, err := s.patches(f)
	if err != nil {
		return err
	}
	fields, metadata := s.schema.Fields(), s.schema.Metadata()
	columns := make([]func(batch, first int) (arrow.Array, error), len(fields))
	for j := range fields {
		if columns[j], err = s.patched(j, patches[j]); err != nil {
			return fmt.Errorf("column %q: %w", fields[j].Name, err)
		}
	}
	if f.Draws > 1 {
		fields = append(fields, arrow.Field{Name: f.DrawName(), Type: arrow.PrimitiveTypes.Int64})
	}
	schema := arrow.NewSchema(fields, &metadata)
	out := c.start(w, schema)
	_, numbers := encoderOf(&table.Column{Kind: table.Integer})
	for draw := range f.Draws {
		first := 0
		for b, batch := range s.batches {
			if err := ctx.Err(); err != nil {
				return err
			}
			rows, arrays := int(batch.NumRows()), make([]arrow.Array, len(columns))
			for j, column := range columns {
				if arrays[j], err = column(b, draw*s.rows+first); err != nil {
					return err
				}
			}
			if f.Draws > 1 {
				arrays = append(arrays, numbers(slices.Repeat([]float64{float64(draw + 1)}, rows)))
			}
			if err := out.Write(array.NewRecordBatch(schema, arrays, int64(rows))); err != nil {
				return err
			}
			first += rows
		}
	}
	return out.Close()
}

func (s *sheet) patches(f *fill.Filling) ([]patch, error) {
	patches := make([]patch, len(s.types))
	for row := range f.Draws * s.rows {
		err := f.EachBlank(row%s.rows, func(c *fill.Target, v float64) {
			p := &patches[c.Position]
			if p.values == nil {
				t := s.schema.Field(c.Position).Type
				if coded, ok := t.(*arrow.DictionaryType); ok {
					t = coded.ValueType
				}
				p.values = array.NewBuilder(memory.DefaultAllocator, t)
			}
			s.types[c.Position].store(p.values, &c.Spelled, v)
			p.rows = append(p.rows, row)
		})
		if err != nil {
			return nil, err
		}
	}
	return patches, nil
}

// patched returns the function that gives column j of a batch, filled. The batch
// starts at a row of the output.
func (s *sheet) patched(j int, p patch) (func(batch, first int) (arrow.Array, error), error) {
	var chunks []arrow.Array
	for _, batch := range s.batches {
		chunks = append(chunks, batch.Column(j))
	}
	var values, dictionary arrow.Array
	if p.values != nil {
		values = p.values.NewArray()
	}
	coded, isCoded := s.schema.Field(j).Type.(*arrow.DictionaryType)
	if isCoded = isCoded && s.types[j].appendText != nil; isCoded {
		var err error
		if dictionary, chunks, values, err = recode(coded, chunks, values); err != nil {
			return nil, err
		}
	}
	return func(batch, first int) (arrow.Array, error) {
		from, _ := slices.BinarySearch(p.rows, first)
		to, _ := slices.BinarySearch(p.rows, first+chunks[batch].Len())
		var picks []pick
		next := 0
		for k := from; k < to; k++ {
			picks, next = append(picks, pick{chunks[batch], next, p.rows[k] - first}, pick{values, k, k + 1}), p.rows[k]-first+1
		}
		filled, err := join(append(picks, pick{chunks[batch], next, chunks[batch].Len()}))
		if err != nil || !isCoded {
			return filled, err
		}
		return array.NewDictionaryArray(coded, filled, dictionary), nil
	}, nil
}
