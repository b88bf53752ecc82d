package parquet

import (
	"context"
	"fmt"
	"io"
	"slices"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/arrow"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// groupCells bounds a row group, which the writer holds in memory.
const groupCells = 4 << 20

// An orderedGroup keeps the order of its columns, which a parquet.Group sorts.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// A sink cuts pages and row groups at fixed row numbers, so that the
// file does not depend on the sizes of the frames.
type sink struct {
	file    *parquet.GenericWriter[any]
	convert []func(float64) parquet.Value
	cells   [][]float64 // of the rows that wait, for each column
	values  []parquet.Value

	chunkRows, groupRows, inGroup int
}

func newSink(w io.Writer, s *table.Schema, _ int64) (table.Sink, error) {
	const mostColumns = parquet.MaxColumnIndex
	width := s.Width()
	if width > mostColumns {
		return nil, advice.Mark(table.ErrLimit, fmt.Errorf("%d columns are more than the %d that Parquet output takes: use .npy or CSV", width, mostColumns))
	}
	p := &sink{cells: make([][]float64, width), chunkRows: min(1024, groupCells/8/width), groupRows: groupCells / width}
	root := orderedGroup{Group: parquet.Group{}}
	for j, name := range s.Names() {
		node, convert := elementNode(s.Element)
		if !s.IsPoints() {
			node, convert = columnNode(&s.Columns[j])
		}
		root.Group[name] = parquet.Optional(node)
		root.fields = append(root.fields, parquet.Group{name: root.Group[name]}.Fields()...)
		p.convert = append(p.convert, convert)
	}
	options, err := arrowMetadata(s)
	if err != nil {
		return nil, err
	}
	p.file = newFile(w, parquet.NewSchema("rows", root), options...)
	return p, nil
}

func newFile(w io.Writer, schema *parquet.Schema, options ...parquet.WriterOption) *parquet.GenericWriter[any] {
	pageBytes := max(1<<10, min(256<<10, (16<<20)/len(schema.Fields())))
	return parquet.NewGenericWriter[any](w, append(options, schema, parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(pageBytes),
		parquet.CreatedBy("ebb", "1", "1"))...)
}

func elementNode(e table.Element) (parquet.Node, func(float64) parquet.Value) {
	switch e {
	case table.Float32:
		return parquet.Leaf(parquet.FloatType), func(v float64) parquet.Value { return parquet.FloatValue(float32(v)) }
	case table.Int8:
		return parquet.Int(8), func(v float64) parquet.Value { return parquet.Int32Value(int32(v)) }
	default:
		return parquet.Leaf(parquet.DoubleType), parquet.DoubleValue
	}
}

func columnNode(c *table.Column) (parquet.Node, func(float64) parquet.Value) {
	node := parquet.Int(64)
	switch typed.Of(c) {
	case typed.Text:
		return textNode(c)
	case typed.Real:
		return elementNode(table.Float64)
	case typed.Truth:
		node = parquet.Leaf(parquet.BooleanType)
	case typed.Day:
		node = parquet.Date()
	case typed.Clock:
		node = parquet.TimeAdjusted(parquet.Microsecond, false)
	case typed.Moment:
		node = parquet.TimestampAdjusted(parquet.Microsecond, typed.Zone(c) != "")
	}
	switch integer := typed.Integers(c); node.Type().Kind() {
	case parquet.Boolean:
		return node, func(v float64) parquet.Value { return parquet.BooleanValue(integer(v) != 0) }
	case parquet.Int32:
		return node, func(v float64) parquet.Value { return parquet.Int32Value(int32(integer(v))) }
	default:
		return node, func(v float64) parquet.Value { return parquet.Int64Value(integer(v)) }
	}
}

func textNode(c *table.Column) (parquet.Node, func(float64) parquet.Value) {
	if !c.HasLevels() {
		return parquet.String(), func(v float64) parquet.Value { return parquet.ByteArrayValue(c.AppendCell(nil, v)) }
	}
	values := make([]parquet.Value, len(c.Levels))
	for i, level := range c.Levels {
		values[i] = parquet.ByteArrayValue([]byte(level))
	}
	return parquet.Encoded(parquet.String(), &parquet.RLEDictionary), func(v float64) parquet.Value { return values[int(v)] }
}

// arrowMetadata stores the Arrow schema of a table, from which readers take its zones and durations.
func arrowMetadata(s *table.Schema) ([]parquet.WriterOption, error) {
	if s.IsPoints() {
		return nil, nil
	}
	fields := make([]goarrow.Field, len(s.Columns))
	for j := range fields {
		fields[j] = goarrow.Field{Name: s.Name(j), Type: arrow.TypeOf(&s.Columns[j]), Nullable: true}
	}
	value, err := arrow.EncodeSchema(goarrow.NewSchema(fields, nil))
	return []parquet.WriterOption{parquet.KeyValueMetadata(arrow.SchemaKey, value)}, err
}

func (p *sink) Write(ctx context.Context, f *table.Frame) error {
	for i := 0; i < f.Rows && ctx.Err() == nil; {
		part := f.Slice(i, min(f.Rows, i+p.chunkRows-len(p.cells[0])))
		for j := range p.cells {
			p.cells[j] = part.AppendColumn(p.cells[j], j)
		}
		i += part.Rows
		if len(p.cells[0]) == p.chunkRows {
			if err := p.writeChunk(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (p *sink) writeChunk() error {
	p.inGroup += len(p.cells[0])
	for j, column := range p.file.ColumnWriters() {
		p.values = slices.Grow(p.values[:0], p.chunkRows)[:len(p.cells[j])]
		for i, v := range p.cells[j] {
			if scalar.IsBlank(v) {
				p.values[i] = parquet.NullValue().Level(0, 0, j)
			} else {
				p.values[i] = p.convert[j](v).Level(0, 1, j)
			}
		}
		p.cells[j] = p.cells[j][:0]
		if _, err := column.WriteRowValues(p.values); err != nil {
			return err
		}
	}
	if p.inGroup < p.groupRows {
		return nil
	}
	p.inGroup = 0
	return p.file.Flush()
}

func (p *sink) Close(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(p.cells[0]) > 0 {
		if err := p.writeChunk(); err != nil {
			return err
		}
	}
	return p.file.Close()
}
