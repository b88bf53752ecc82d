package table

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// groupCells bounds a row group, which the writer holds in memory.
const groupCells = 4 << 20

// An orderedGroup keeps the order of its columns, which a parquet.Group sorts.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// A parquetWriter cuts pages and row groups at fixed row numbers, so that the
// file does not depend on the sizes of the frames.
type parquetWriter struct {
	file    *parquet.GenericWriter[any]
	convert []func(float64) parquet.Value
	cells   [][]float64 // of the rows that wait, for each column
	values  []parquet.Value

	chunkRows, groupRows, inGroup int
}

func newParquetWriter(w io.Writer, s *Schema) (Writer, error) {
	const mostColumns = parquet.MaxColumnIndex
	width := s.Width()
	if width > mostColumns {
		return nil, fmt.Errorf("%d columns are more than the %d that Parquet output takes: use .npy or CSV", width, mostColumns)
	}
	p := &parquetWriter{cells: make([][]float64, width), chunkRows: min(1024, groupCells/8/width), groupRows: groupCells / width}
	root := orderedGroup{Group: parquet.Group{}}
	for j, name := range s.Names() {
		node, convert := parquetElement(s.Element)
		if !s.IsPoints() {
			node, convert = parquetColumn(&s.Columns[j])
		}
		root.Group[name] = parquet.Optional(node)
		root.fields = append(root.fields, parquet.Group{name: root.Group[name]}.Fields()...)
		p.convert = append(p.convert, convert)
	}
	p.file = newParquetFile(w, parquet.NewSchema("rows", root))
	return p, nil
}

func newParquetFile(w io.Writer, schema *parquet.Schema, options ...parquet.WriterOption) *parquet.GenericWriter[any] {
	pageBytes := max(1<<10, min(256<<10, (16<<20)/len(schema.Fields())))
	return parquet.NewGenericWriter[any](w, append(options, schema, parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(pageBytes),
		parquet.CreatedBy("ebb", "1", "1"))...)
}

func parquetElement(e Element) (parquet.Node, func(float64) parquet.Value) {
	switch e {
	case Float32:
		return parquet.Leaf(parquet.FloatType), func(v float64) parquet.Value { return parquet.FloatValue(float32(v)) }
	case Int8:
		return parquet.Int(8), func(v float64) parquet.Value { return parquet.Int32Value(int32(v)) }
	default:
		return parquet.Leaf(parquet.DoubleType), parquet.DoubleValue
	}
}

func parquetColumn(c *Column) (parquet.Node, func(float64) parquet.Value) {
	microseconds := func(v float64) parquet.Value { return parquet.Int64Value(c.time(v).UnixMicro()) }
	switch {
	case c.HasLevels():
		return parquetLevels(c)
	case c.Kind == Integer:
		return parquet.Int(64), func(v float64) parquet.Value { return parquet.Int64Value(int64(v)) }
	case c.Kind == Identifier && c.Numeric:
		return parquet.Int(64), func(v float64) parquet.Value { return parquet.Int64Value(-1 - int64(min(v, 1<<62))) }
	case c.Kind == Identifier:
		return parquet.String(), func(v float64) parquet.Value { return parquet.ByteArrayValue(c.appendCell(nil, v)) }
	case c.Kind == Real:
		return parquetElement(Float64)
	case !strings.Contains(c.Layout, ":04"):
		return parquet.Date(), func(v float64) parquet.Value { return parquet.Int32Value(int32(math.Floor(v / secondsInDay))) }
	case !strings.Contains(c.Layout, "06"):
		return parquet.TimeAdjusted(parquet.Microsecond, false), microseconds
	}
	zoned := slices.ContainsFunc(zoneLayouts[1:], func(zone string) bool { return strings.HasSuffix(c.Layout, zone) })
	return parquet.TimestampAdjusted(parquet.Microsecond, zoned), microseconds
}

func parquetLevels(c *Column) (parquet.Node, func(float64) parquet.Value) {
	node := parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	convert := func(level string) parquet.Value { return parquet.ByteArrayValue([]byte(level)) }
	switch {
	case c.isTruth():
		node = parquet.Leaf(parquet.BooleanType)
		convert = func(level string) parquet.Value { return parquet.BooleanValue(strings.EqualFold(level, "true")) }
	case c.Kind == Category && c.Numeric:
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

func (p *parquetWriter) Write(f *Frame) error {
	for i := 0; i < f.Rows; {
		part := f.Slice(i, min(f.Rows, i+p.chunkRows-len(p.cells[0])))
		for j := range p.cells {
			p.cells[j] = part.AppendColumn(p.cells[j], j)
		}
		if i += part.Rows; len(p.cells[0]) == p.chunkRows {
			if err := p.writeChunk(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *parquetWriter) writeChunk() error {
	p.inGroup += len(p.cells[0])
	for j, column := range p.file.ColumnWriters() {
		p.values = slices.Grow(p.values[:0], p.chunkRows)[:len(p.cells[j])]
		for i, v := range p.cells[j] {
			if isBlank(v) {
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

func (p *parquetWriter) Close() error {
	if len(p.cells[0]) > 0 {
		if err := p.writeChunk(); err != nil {
			return err
		}
	}
	return p.file.Close()
}
