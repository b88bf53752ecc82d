package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/internal/wording"
)

// A sheet is the [infer.Sheet] and the [fill.TypedSheet] of a Parquet file.
type sheet struct {
	file   *parquet.File
	head   infer.Heading
	types  []fieldType // of each field
	fields []int       // the field of each leaf column
}

// damage turns a failure of the library, which may panic on a bad file, into one line.
func damage(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("the Parquet file is truncated or damaged (%q)", wording.Clip(err.Error()))
		}
	}()
	return step()
}

func open(_ context.Context, source *input.File, o *table.ReadOptions) (table.Source, error) {
	if source.Gzipped {
		return nil, errors.New("the file is Parquet inside gzip: unzip it first")
	}
	p := &sheet{}
	err := damage(func() (err error) {
		if p.file, err = parquet.OpenFile(source, source.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
			return err
		}
		for j, field := range p.file.Schema().Fields() {
			t := typeOfField(field)
			p.head.Names, p.head.Stored, p.types = append(p.head.Names, field.Name()), append(p.head.Stored, t.stored), append(p.types, t)
			p.head.Declared = append(p.head.Declared, infer.Declared{Holds: "lists or groups"})
			for range leaves(field) {
				p.fields = append(p.fields, j)
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(p.types) == 0:
		return nil, input.ErrEmpty
	case p.file.NumRows() > int64(input.MaxCells/len(p.types)):
		return nil, input.ErrTooMany
	}
	return infer.New(p, o), nil
}

func leaves(node parquet.Node) int {
	if node.Leaf() {
		return 1
	}
	n := 0
	for _, field := range node.Fields() {
		n += leaves(field)
	}
	return n
}

func (p *sheet) Heading() infer.Heading { return p.head }

func (p *sheet) ExpectRows(read int) int {
	return max(read+read/4+16, min(16*read, int(p.file.NumRows())))
}

func (p *sheet) CanFill(position int) bool { return p.types[position].value != nil }

// rows visits each row, with its number from 1.
func (p *sheet) rows(ctx context.Context, visit func(row parquet.Row, number int) error) error {
	buffer, number := make([]parquet.Row, 64), 0
	group := func(g parquet.RowGroup) error {
		var reader parquet.Rows
		if err := damage(func() error { reader = g.Rows(); return nil }); err != nil {
			return err
		}
		defer reader.Close()
		for left := g.NumRows(); left > 0; {
			if err := ctx.Err(); err != nil {
				return err
			}
			n := 0
			err := damage(func() (err error) {
				if n, err = reader.ReadRows(buffer); n > 0 && errors.Is(err, io.EOF) {
					return nil
				} else if n == 0 && err == nil {
					return io.ErrNoProgress
				}
				return err
			})
			for i := 0; i < n && err == nil; i++ {
				number, left = number+1, left-1
				err = visit(buffer[i], number)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	for _, g := range p.file.RowGroups() {
		if err := group(g); err != nil {
			return err
		}
	}
	return nil
}

func (p *sheet) Scan(ctx context.Context, visit func(cells []string, line int) error) error {
	return p.ScanExact(ctx, func(cells []string, line int) error {
		infer.Trim(cells)
		return visit(cells, line)
	})
}

// ScanExact visits the exact text of each row. Lists and groups have none.
func (p *sheet) ScanExact(ctx context.Context, visit func(cells []string, line int) error) error {
	var text []byte
	cells, spans := make([]string, len(p.types)), make([][2]int, len(p.types))
	return p.rows(ctx, func(row parquet.Row, number int) error {
		text = text[:0]
		clear(spans)
		err := damage(func() error {
			for _, v := range row {
				if j, start := p.fields[v.Column()], len(text); !v.IsNull() && p.types[j].stored != infer.StoredOther {
					text = p.types[j].appendText(text, v)
					spans[j] = [2]int{start, len(text)}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		all := string(text)
		for j, span := range spans {
			cells[j] = all[span[0]:span[1]]
		}
		return visit(cells, number)
	})
}
