package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// isParquet takes the first page's first byte too, as a CSV may start with PAR1.
func isParquet(magic []byte) bool {
	return len(magic) > 4 && bytes.HasPrefix(magic, []byte("PAR1")) && magic[4] < ' '
}

// A parquetSheet hands its cells on as text, so that one inference serves all files.
type parquetSheet struct {
	file   *parquet.File
	head   heading
	types  []parquetType // of each field
	fields []int         // the field of each leaf column
}

// damage turns a failure of the library, which may panic on a bad file, into one line.
func damage(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("the Parquet file is truncated or damaged (%q)", clip(err.Error()))
		}
	}()
	return step()
}

func openParquet(source *source) (*parquetSheet, error) {
	if source.gzipped {
		return nil, errors.New("the file is Parquet inside gzip: unzip it first")
	}
	p := &parquetSheet{}
	err := damage(func() (err error) {
		if p.file, err = parquet.OpenFile(source.file, source.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
			return err
		}
		for j, field := range p.file.Schema().Fields() {
			t := typeOfField(field)
			p.head.names, p.head.stored, p.types = append(p.head.names, field.Name()), append(p.head.stored, t.stored), append(p.types, t)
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
		return nil, errEmpty
	case p.file.NumRows() > int64(maxCells/len(p.types)):
		return nil, errTooMany
	}
	return p, nil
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

func (p *parquetSheet) heading() heading { return p.head }

func (p *parquetSheet) expectRows(read int) int {
	return max(read+read/4+16, min(16*read, int(p.file.NumRows())))
}

// rows visits each row, with its number from 1.
func (p *parquetSheet) rows(visit func(row parquet.Row, number int) error) error {
	buffer, number := make([]parquet.Row, 64), 0
	group := func(g parquet.RowGroup) error {
		var reader parquet.Rows
		if err := damage(func() error { reader = g.Rows(); return nil }); err != nil {
			return err
		}
		defer reader.Close()
		for left := g.NumRows(); left > 0; {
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

func (p *parquetSheet) scan(visit func(cells []string, line int) error) error {
	return p.untrimmed(func(cells []string, line int) error {
		trim(cells)
		return visit(cells, line)
	})
}

// untrimmed visits the exact text of each row. Lists and groups have none.
func (p *parquetSheet) untrimmed(visit func(cells []string, line int) error) error {
	var text []byte
	cells, spans := make([]string, len(p.types)), make([][2]int, len(p.types))
	return p.rows(func(row parquet.Row, number int) error {
		text = text[:0]
		clear(spans)
		err := damage(func() error {
			for _, v := range row {
				if j, start := p.fields[v.Column()], len(text); !v.IsNull() && p.types[j].stored != storedOther {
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
