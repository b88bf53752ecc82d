package parquet

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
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
	p.file = newFile(w, parquet.NewSchema("rows", root))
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
	microseconds := func(v float64) parquet.Value { return parquet.Int64Value(c.Time(v).UnixMicro()) }
	switch {
	case c.HasLevels():
		return levelsNode(c)
	case c.Kind == table.Integer:
		return parquet.Int(64), func(v float64) parquet.Value { return parquet.Int64Value(int64(v)) }
	case c.Kind == table.Identifier && c.Numeric:
		return parquet.Int(64), func(v float64) parquet.Value {
			n, _ := strconv.ParseInt(c.Format(v), 10, 64) // Validate has checked the look
			return parquet.Int64Value(n)
		}
	case c.Kind == table.Identifier:
		return parquet.String(), func(v float64) parquet.Value { return parquet.ByteArrayValue(c.AppendCell(nil, v)) }
	case c.IsNumber():
		return elementNode(table.Float64)
	case !strings.Contains(c.Layout, ":04"):
		return parquet.Date(), func(v float64) parquet.Value { return parquet.Int32Value(int32(math.Floor(v / scalar.SecondsInDay))) }
	case !strings.Contains(c.Layout, "06"):
		return parquet.TimeAdjusted(parquet.Microsecond, false), microseconds
	}
	return parquet.TimestampAdjusted(parquet.Microsecond, infer.HasZone(c.Layout)), microseconds
}

func levelsNode(c *table.Column) (parquet.Node, func(float64) parquet.Value) {
	node := parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	convert := func(level string) parquet.Value { return parquet.ByteArrayValue([]byte(level)) }
	switch {
	case c.IsTruth():
		node = parquet.Leaf(parquet.BooleanType)
		convert = func(level string) parquet.Value { return parquet.BooleanValue(strings.EqualFold(level, "true")) }
	case c.Kind == table.Category && c.Numeric:
		node = parquet.Int(64)
		convert = func(level string) parquet.Value {
			n, _ := strconv.ParseInt(level, 10, 64) // Validate has checked it
			return parquet.Int64Value(n)
		}
	}
	values := make([]parquet.Value, len(c.Levels))
	for i, level := range c.Levels {
		values[i] = convert(level)
	}
	return node, func(v float64) parquet.Value { return values[int(v)] }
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
