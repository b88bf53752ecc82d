package arrow

import (
	"bufio"
	"context"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A batch has no more rows and cells than these, unless one row is larger.
const batchRows, batchCells = 64 << 10, 1 << 20

// A batchWriter writes either format.
type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

type startWriter func(io.Writer, *arrow.Schema) batchWriter

func newStreamWriter(w io.Writer, s *arrow.Schema) batchWriter {
	return ipc.NewWriter(w, ipc.WithSchema(s))
}

func newFileWriter(w io.Writer, s *arrow.Schema) batchWriter {
	writer, _ := ipc.NewFileWriter(w, ipc.WithSchema(s)) // it writes nothing yet, and cannot fail
	return writer
}

// A sink gathers rows into batches.
type sink struct {
	out    *bufio.Writer
	writer batchWriter
	schema *arrow.Schema
	eager  bool // a batch also ends with each frame

	encoders []encoder
	tensor   arrow.DataType // of the only column, if rows are tensors
	cells    [][]float64    // that wait, for each column
	waiting  int            // rows
	most     int
}

func newSink(w io.Writer, s *table.Schema, start startWriter, text ...string) *sink {
	k := &sink{out: bufio.NewWriterSize(w, 64<<10), most: max(1, min(batchRows, batchCells/s.Width()))}
	var fields []arrow.Field
	if len(s.Columns) == 0 {
		_, encode := elementEncoder(s.Element)
		fields, k.encoders = []arrow.Field{tensorField(s)}, []encoder{encode}
		k.tensor = fields[0].Type
	}
	for j := range s.Columns {
		t, encode := encoderOf(&s.Columns[j])
		if s.IsPoints() {
			t, encode = elementEncoder(s.Element)
		} else if slices.Contains(text, s.Name(j)) && t.ID() != arrow.DICTIONARY {
			t, encode = arrow.BinaryTypes.String, textEncoder(&s.Columns[j])
		}
		fields, k.encoders = append(fields, arrow.Field{Name: s.Name(j), Type: t, Nullable: true}), append(k.encoders, encode)
	}
	k.schema, k.cells = arrow.NewSchema(fields, nil), make([][]float64, len(fields))
	k.writer = start(k.out, k.schema)
	return k
}

func (k *sink) Write(ctx context.Context, f *table.Frame) error {
	for i := 0; i < f.Rows && ctx.Err() == nil; {
		part := f.Slice(i, min(f.Rows, i+k.most-k.waiting))
		for j := range k.cells {
			if k.tensor != nil {
				k.cells[j] = part.AppendRows(k.cells[j])
			} else {
				k.cells[j] = part.AppendColumn(k.cells[j], j)
			}
		}
		i, k.waiting = i+part.Rows, k.waiting+part.Rows
		if k.eager || k.waiting == k.most {
			if err := k.writeBatch(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (k *sink) writeBatch() error {
	columns, rows := make([]arrow.Array, len(k.cells)), k.waiting
	for j, encode := range k.encoders {
		columns[j], k.cells[j] = encode(k.cells[j]), k.cells[j][:0]
	}
	if k.tensor != nil {
		columns[0] = array.MakeFromData(array.NewData(k.tensor, rows, []*memory.Buffer{nil}, []arrow.ArrayData{columns[0].Data()}, 0, 0))
	}
	k.waiting = 0
	if err := k.writer.Write(array.NewRecordBatch(k.schema, columns, int64(rows))); err != nil {
		return err
	}
	return k.out.Flush()
}

func (k *sink) Close(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if k.waiting > 0 {
		if err := k.writeBatch(); err != nil {
			return err
		}
	}
	if err := k.writer.Close(); err != nil {
		return err
	}
	return k.out.Flush()
}
