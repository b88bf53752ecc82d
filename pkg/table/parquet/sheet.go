package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// A sheet is the [infer.Sheet] and the [fill.TypedSheet] of a Parquet file, or of a folder of them.
type sheet struct {
	parts []*part
	head  infer.Heading // the fields, then the keys of a folder
	count int64         // of rows
}

func open(_ context.Context, source *input.File, o *table.ReadOptions) (table.Source, error) {
	if source.Gzipped {
		return nil, errors.New("the file is Parquet inside gzip: unzip it first")
	}
	only, err := newPart(source, source.Size)
	if err != nil {
		return nil, err
	}
	p := &sheet{}
	if err := p.add(only); err != nil {
		return nil, err
	}
	return infer.New(p, o), nil
}

// add appends a part, which must have the columns of the first.
func (p *sheet) add(next *part) error {
	head := next.heading()
	if len(p.parts) == 0 {
		p.head = head
	}
	if !slices.Equal(head.Names, p.head.Names) || len(p.parts) > 0 && len(next.types) != len(p.parts[0].types) {
		return fmt.Errorf("its columns are not those of %s", p.parts[0].name)
	}
	for j, stored := range head.Stored {
		switch have := p.head.Stored[j]; {
		case have == stored, stored == infer.Untyped, have == infer.StoredFloat && stored == infer.StoredInteger:
		case have == infer.Untyped, have == infer.StoredInteger && stored == infer.StoredFloat: // as pandas stores blanks
			p.head.Stored[j], p.head.Declared[j] = stored, head.Declared[j]
		default:
			return fmt.Errorf("column %q has another type than in the parts before it", head.Names[j])
		}
	}
	if rows := next.file.NumRows(); rows < 0 || rows > int64(input.MaxCells/len(head.Names))-p.count {
		return input.ErrTooMany
	}
	p.parts, p.count = append(p.parts, next), p.count+next.file.NumRows()
	return nil
}

func (p *sheet) Heading() infer.Heading { return p.head }

func (p *sheet) ExpectRows(read int) int { return max(read+read/4+16, min(16*read, int(p.count))) }

func (p *sheet) CanFill(position int) bool {
	return slices.ContainsFunc(p.parts, func(f *part) bool { return position < len(f.types) && f.types[position].value != nil })
}

// rows visits each row, with its part and its number from 1.
func (p *sheet) rows(ctx context.Context, visit func(from *part, row parquet.Row, number int) error) error {
	number := 0
	for _, from := range p.parts {
		err := from.rows(ctx, func(row parquet.Row) error {
			number++
			return visit(from, row, number)
		})
		if err != nil {
			return from.blame(err)
		}
	}
	return nil
}

func (f *part) rows(ctx context.Context, visit func(row parquet.Row) error) error {
	buffer := make([]parquet.Row, 64)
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
			if err != nil {
				return f.explain(err)
			}
			for _, row := range buffer[:n] {
				if err := visit(row); err != nil {
					return err
				}
			}
			left -= int64(n)
		}
		return nil
	}
	for _, g := range f.file.RowGroups() {
		if err := group(g); err != nil {
			return err
		}
	}
	return nil
}

func (p *sheet) Scan(ctx context.Context, visit func(cells []string, line int) error) error {
	return p.ScanExact(ctx, infer.Trimming(visit))
}

// ScanExact visits the exact text of each row. Lists and groups have none.
func (p *sheet) ScanExact(ctx context.Context, visit func(cells []string, line int) error) error {
	text := typed.NewRow(len(p.head.Names))
	return p.rows(ctx, func(from *part, row parquet.Row, number int) error {
		err := damage(func() error {
			for _, v := range row {
				if j := from.fieldOf[v.Column()]; !v.IsNull() && from.types[j].appendText != nil {
					text.Text = from.types[j].appendText(text.Text, v)
					text.End(j)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		cells := text.Take()
		copy(cells[len(from.types):], from.values)
		return visit(cells, number)
	})
}
