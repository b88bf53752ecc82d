package parquet

import (
	"context"
	"io"
	"slices"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"

	"github.com/ebb-sampler/ebb/pkg/table/arrow"
	"github.com/ebb-sampler/ebb/pkg/table/internal/fill"
)

// A copier writes a Parquet file again, with its blanks filled. The parts of a
// folder become one file, with their keys as columns of text.
type copier struct{}

// Takes wants parts whose types are the same.
func (copier) Takes(f *fill.Filling) bool {
	p, ok := f.Sheet.(*sheet)
	return ok && !slices.ContainsFunc(p.parts, func(other *part) bool {
		return !parquet.EqualNodes(other.file.Schema(), p.parts[0].file.Schema()) ||
			!slices.EqualFunc(other.original, p.parts[0].original, func(a, b goarrow.Field) bool { return goarrow.TypeEqual(a.Type, b.Type) })
	})
}

// Copy writes the file's own values, in its own types.
func (copier) Copy(ctx context.Context, w io.Writer, f *fill.Filling) error {
	p := f.Sheet.(*sheet)
	out, err := p.parts[0].newCopy(w, f)
	if err != nil {
		return err
	}
	for draw := 1; draw <= f.Draws; draw++ {
		err := p.rows(ctx, func(from *part, row parquet.Row, number int) error {
			i := 0 // blanks and values both come in the order of the fields
			err := f.EachBlank(number-1, func(c *fill.Target, v float64) {
				for from.fieldOf[row[i].Column()] != c.Position {
					i++
				}
				defined := 0
				if from.fields[c.Position].Optional() {
					defined = 1
				}
				row[i] = from.types[c.Position].value(&c.Spelled, v).Level(0, defined, row[i].Column())
			})
			if err != nil {
				return err
			}
			for k, text := range from.values {
				value := parquet.NullValue().Level(0, 0, len(from.fieldOf)+k)
				if text != "" {
					value = parquet.ByteArrayValue([]byte(text)).Level(0, 1, value.Column())
				}
				row = append(row, value)
			}
			if f.Draws > 1 {
				row = append(row, parquet.Int64Value(int64(draw)).Level(0, 0, len(from.fieldOf)+len(from.keys)))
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

// newCopy starts a file with the part's fields, its keys, and the draws' numbers if there are several.
func (f *part) newCopy(w io.Writer, filling *fill.Filling) (*parquet.GenericWriter[any], error) {
	root, original := orderedGroup{Group: parquet.Group{}, fields: slices.Clone(f.fields)}, slices.Clone(f.original)
	add := func(name string, node parquet.Node, t goarrow.DataType) {
		root.fields = append(root.fields, parquet.Group{name: node}.Fields()...)
		original = append(original, goarrow.Field{Name: name, Type: t, Nullable: node.Optional()})
	}
	for _, key := range f.keys {
		add(key, parquet.Optional(parquet.String()), goarrow.BinaryTypes.String)
	}
	if filling.Draws > 1 {
		add(filling.DrawName(), parquet.Int(64), goarrow.PrimitiveTypes.Int64)
	}
	options := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(int64(groupCells / len(f.fieldOf)))}
	for _, field := range f.fields {
		if _, ok := field.(halfField); ok { // the library would order them as bytes
			options = append(options, parquet.SkipPageBounds(field.Name()), parquet.SkipPageStatistics(field.Name()))
		}
	}
	for _, entry := range f.file.Metadata().KeyValueMetadata {
		if len(root.fields) == len(f.fields) || entry.Key == "pandas" { // others may describe all columns, where that of pandas need not
			options = append(options, parquet.KeyValueMetadata(entry.Key, entry.Value))
		}
	}
	if len(root.fields) > len(f.fields) && !slices.ContainsFunc(original, func(field goarrow.Field) bool { return field.Type == nil }) {
		var metadata goarrow.Metadata
		if pandas, ok := f.file.Lookup("pandas"); ok {
			metadata = goarrow.NewMetadata([]string{"pandas"}, []string{pandas})
		}
		value, err := arrow.EncodeSchema(goarrow.NewSchema(original, &metadata))
		if err != nil {
			return nil, err
		}
		options = append(options, parquet.KeyValueMetadata(arrow.SchemaKey, value))
	}
	return newFile(w, parquet.NewSchema(f.file.Schema().Name(), root), options...), nil
}
