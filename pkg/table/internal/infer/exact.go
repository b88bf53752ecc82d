package infer

import (
	"context"
	"errors"
	"math"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

var errChanged = errors.New("the rows changed while they were read")

func (t *Table) tellNames() {
	if exact := t.o.Exact; exact != nil {
		exact.Names = nil
		for _, b := range t.builders {
			exact.Names = append(exact.Names, b.name)
		}
	}
}

// fillExact goes through the sheet again, for what the frame has dropped.
func (t *Table) fillExact(ctx context.Context, rows *table.Frame) (err error) {
	exact := t.o.Exact
	t.tellNames()
	if exact.Hashes, err = t.hashes(ctx, rows); err != nil || rows.Rows > exact.MaxVerbatim {
		return err
	}
	if exact.Verbatim, err = t.verbatim(ctx, rows); errors.Is(err, table.ErrLimit) {
		return nil
	}
	return err
}

func (t *Table) hashes(ctx context.Context, rows *table.Frame) ([][]uint64, error) {
	hashes := make([][]uint64, len(t.builders))
	for j := range hashes {
		hashes[j] = make([]uint64, rows.Rows)
	}
	i := 0
	err := t.Sheet.Scan(ctx, func(cells []string, _ int) error {
		if i == rows.Rows {
			return errChanged
		}
		for j, b := range t.builders {
			if v := rows.At(i, j); !scalar.IsBlank(v) {
				hashes[j][i] = b.hash(cells[b.position], &rows.Schema.Columns[j], v)
			}
		}
		i++
		return nil
	})
	if err == nil && i < rows.Rows {
		return nil, errChanged
	}
	return hashes, err
}

// hash returns that of a cell, which is v in the frame.
func (b *builder) hash(cell string, c *table.Column, v float64) uint64 {
	switch {
	case len(b.spellings) == 0, c.IsNumber() && math.Abs(v) >= scalar.MaxExact && isDigits(cell):
		return table.Hash(b.level(cell))
	case c.Kind == table.Identifier:
		r, _ := b.spellings[0].read(cell)
		return table.HashWhole(int64(r.value))
	}
	return c.Hash(v)
}

// verbatim reads the identifiers again, as numbers or as levels.
func (t *Table) verbatim(ctx context.Context, rows *table.Frame) (*table.Frame, error) {
	quiet := *t.o
	quiet.Note, quiet.Advise = nil, nil
	var again []*builder
	var edits []table.Edit
	for j, b := range t.builders {
		if rows.Schema.Columns[j].Kind != table.Identifier {
			continue
		}
		kept := *b
		if kept.o, kept.kind = &quiet, table.Category; len(b.spellings) > 0 {
			kept.kind, kept.spellings = table.Integer, b.spellings[:1]
		}
		again, edits = append(again, &kept), append(edits, table.Edit{Index: j})
	}
	if len(again) == 0 {
		return rows, nil
	}
	if err := t.pass(ctx, again, rows.Rows); err != nil {
		return nil, err
	}
	for k, b := range again {
		if b.stale || b.rows != rows.Rows {
			return nil, errChanged
		}
		column, cells, err := b.finish()
		if err != nil {
			return nil, err
		}
		edits[k].Column = column
		for i := range rows.Rows {
			edits[k].Cells = append(edits[k].Cells, cells.At(i))
		}
	}
	return rows.Edit(edits), nil
}
