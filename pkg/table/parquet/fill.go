package parquet

import (
	"context"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/ebb-sampler/ebb/pkg/table/internal/fill"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
)

// A copier writes a Parquet file again, with its blanks filled.
type copier struct{}

func (copier) Takes(s infer.Sheet) bool {
	_, ok := s.(*sheet)
	return ok
}

// Copy writes the file's own values, in its own types.
func (copier) Copy(ctx context.Context, w io.Writer, f *fill.Filling) error {
	p := f.Sheet.(*sheet)
	root := orderedGroup{Group: parquet.Group{}, fields: slices.Clone(p.file.Schema().Fields())}
	options := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(int64(groupCells / len(p.fields)))}
	if f.Draws > 1 {
		root.fields = append(root.fields, parquet.Group{f.DrawName(): parquet.Int(64)}.Fields()...)
	}
	for _, entry := range p.file.Metadata().KeyValueMetadata {
		if f.Draws == 1 { // they describe the columns as they were
			options = append(options, parquet.KeyValueMetadata(entry.Key, entry.Value))
		}
	}
	out := newFile(w, parquet.NewSchema(p.file.Schema().Name(), root), options...)
	for draw := 1; draw <= f.Draws; draw++ {
		err := p.rows(ctx, func(row parquet.Row, number int) error {
			i := 0 // blanks and values both come in the order of the fields
			err := f.EachBlank(number-1, func(c *fill.Target, v float64) {
				for p.fields[row[i].Column()] != c.Position {
					i++
				}
				defined := 0
				if root.fields[c.Position].Optional() {
					defined = 1
				}
				row[i] = p.types[c.Position].value(&c.Spelled, v).Level(0, defined, row[i].Column())
			})
			if err != nil {
				return err
			}
			if f.Draws > 1 {
				row = append(row, parquet.Int64Value(int64(draw)).Level(0, 0, len(p.fields)))
			}
			_, err = out.WriteRows([]parquet.Row{row})
			return err
		})
		if err != nil {
			return err
		}
	}
	return out.Close()
}
