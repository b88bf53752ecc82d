package arrow

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

func guard(step func() error) error { return input.Guard("Arrow data", step) }

// A sheet is the [infer.Sheet] and the [fill.TypedSheet] of batches, which it holds in memory.
type sheet struct {
	schema  *arrow.Schema
	batches []arrow.RecordBatch
	rows    int

	head  infer.Heading
	types []fieldType
}

func newSource(ctx context.Context, data *io.SectionReader, o *table.ReadOptions) (table.Source, error) {
	s := &sheet{}
	if err := s.load(ctx, data); err != nil {
		return nil, err
	}
	if list, ok := s.schema.Field(0).Type.(*arrow.FixedSizeListType); ok && s.schema.NumFields() == 1 {
		return newTensors(s, list, o)
	}
	for _, field := range s.schema.Fields() {
		t := typeOfField(field)
		s.head.Names, s.head.Stored = append(s.head.Names, field.Name), append(s.head.Stored, t.stored)
		s.head.Declared, s.types = append(s.head.Declared, t.declared), append(s.types, t)
	}
	return infer.New(s, o), nil
}

// A budget is an allocator that stops compressed buffers from claiming all memory.
type budget struct{ left int64 }

func (b *budget) Allocate(size int) []byte {
	if b.left -= int64(size); size < 0 || b.left < 0 {
		panic("it unpacks to over 1,000 times its size")
	}
	return memory.DefaultAllocator.Allocate(size)
}

func (b *budget) Reallocate(size int, old []byte) []byte {
	grown := b.Allocate(size)
	copy(grown, old)
	return grown
}

func (*budget) Free([]byte) {}

type batchReader interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

func newReader(data *io.SectionReader) (batchReader, error) {
	options := []ipc.Option{
		ipc.WithAllocator(&budget{256<<20 + 1000*data.Size()}), ipc.WithBodySizeLimit(data.Size()), ipc.WithMetadataSizeLimit(data.Size()),
	}
	if startsWith(data, fileMagic) {
		verifyFile(data)
		return ipc.NewFileReader(data, options...)
	}
	verifyStream(data)
	return ipc.NewReader(bufio.NewReader(data), options...)
}

func startsWith(data io.ReaderAt, magic string) bool {
	start := make([]byte, len(magic))
	n, _ := data.ReadAt(start, 0)
	return string(start[:n]) == magic
}

func (s *sheet) load(ctx context.Context, data *io.SectionReader) error {
	if startsWith(data, oldFeatherMagic) {
		return errors.New("the file is of Feather's version 1, which Ebb does not read: save it as version 2")
	}
	var reader batchReader
	err := guard(func() (err error) {
		if reader, err = newReader(data); err == nil {
			s.schema = reader.Schema()
		}
		return err
	})
	if err != nil {
		return err
	}
	if s.schema.NumFields() == 0 {
		return input.ErrEmpty
	}
	for ctx.Err() == nil {
		var batch arrow.RecordBatch
		err := guard(func() (err error) {
			if batch, err = reader.Read(); err == io.EOF { //nolint:errorlint // one that is wrapped is an early end
				return nil
			} else if err == nil && batch.NumRows() < 0 {
				return fmt.Errorf("a batch has %d rows", batch.NumRows())
			}
			return err
		})
		if err != nil || batch == nil {
			return err
		}
		if batch.NumRows() > int64(input.MaxCells/s.schema.NumFields()-s.rows) {
			return input.ErrTooMany
		}
		batch.Retain()
		s.batches, s.rows = append(s.batches, batch), s.rows+int(batch.NumRows())
	}
	return ctx.Err()
}

func (s *sheet) Heading() infer.Heading { return s.head }

func (s *sheet) ExpectRows(read int) int { return max(read, min(16*read, s.rows)) }

func (s *sheet) CanFill(position int) bool { return s.types[position].store != nil }

func (s *sheet) Scan(ctx context.Context, visit func(cells []string, line int) error) error {
	return s.ScanExact(ctx, infer.Trimming(visit))
}

// ScanExact visits the exact text of each row. Lists and groups have none.
func (s *sheet) ScanExact(ctx context.Context, visit func(cells []string, line int) error) error {
	row, number := typed.NewRow(len(s.types)), 0
	for _, batch := range s.batches {
		columns := slices.Clone(batch.Columns())
		for i := range int(batch.NumRows()) {
			if i%1024 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			err := guard(func() error {
				for j, column := range columns {
					if text := s.types[j].appendText; text != nil && column.IsValid(i) {
						row.Text = text(row.Text, column, i)
						row.End(j)
					}
				}
				return nil
			})
			if number++; err == nil {
				err = visit(row.Take(), number)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
