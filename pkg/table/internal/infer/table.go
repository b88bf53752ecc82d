package infer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

var errNoRows = advice.Mark(table.ErrEmpty, errors.New("the file has column names but no rows"))

// A Table is the [table.Source] of a sheet.
type Table struct {
	Sheet Sheet

	o        *table.ReadOptions
	builders []*builder // one for each column that was read
}

// New returns the source of a sheet's rows.
func New(sheet Sheet, o *table.ReadOptions) *Table { return &Table{Sheet: sheet, o: o} }

// Read implements [table.Source].
func (t *Table) Read(ctx context.Context) (*table.Frame, error) {
	var err error
	if t.builders, err = newBuilders(t.Sheet.Heading(), t.o); err != nil {
		return nil, err
	}
	t.tellNames()
	if err := t.gather(ctx); err != nil {
		return nil, err
	}
	if sheet, ok := t.Sheet.(Remarker); ok {
		for _, remark := range sheet.Remarks() {
			wording.Note(t.o.Note, "%s", remark)
		}
	}
	rows, err := t.finish(ctx)
	if err == nil && t.o.Exact != nil {
		err = t.fillExact(ctx, rows)
	}
	if err != nil || !t.o.Points {
		return rows, err
	}
	return t.points(rows)
}

// gather goes through the sheet until every column has been read in one way from
// top to bottom: once, unless a late cell overturns what the early ones suggested.
func (t *Table) gather(ctx context.Context) error {
	const rehearsal = 1000 // rows
	if err := t.pass(ctx, t.builders, rehearsal); err != nil {
		return err
	}
	for _, b := range t.builders {
		if len(b.spellings) > 0 && b.spellings[0].guessed && b.values == 0 && b.rows == rehearsal { // only zeros so far
			b.giveUp(func(s spelling) bool { return s.guessed })
		}
	}
	for pending := slices.Clone(t.builders); len(pending) > 0; {
		if err := t.pass(ctx, pending, input.MaxCells+1); err != nil {
			return err
		}
		for _, b := range pending {
			b.review()
		}
		if err := settleDecimalMark(t.builders, t.Sheet.Heading().Delimiter); err != nil {
			return err
		}
		pending = slices.DeleteFunc(slices.Clone(t.builders), func(b *builder) bool { return !b.stale })
	}
	if t.builders[0].rows == 0 {
		return errNoRows
	}
	return nil
}

// finish decides what each column is.
func (t *Table) finish(ctx context.Context) (*table.Frame, error) {
	head := t.Sheet.Heading()
	t.builders = withoutPadding(t.builders, len(head.Names))
	schema := &table.Schema{Headerless: head.Headerless, Header: headerRows(head, t.builders)}
	var columns []scalar.Vector
	for _, b := range t.builders {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		column, cells, err := b.finish()
		if err != nil {
			return nil, err
		}
		schema.Columns, columns = append(schema.Columns, column), append(columns, cells)
	}
	if err := schema.Validate(); err != nil {
		return nil, err
	}
	return table.FromVectors(schema, t.builders[0].rows, columns), nil
}

func (t *Table) points(rows *table.Frame) (*table.Frame, error) {
	values, dim, err := rows.Points()
	if t.o.Holes && err != nil {
		values, dim, err = rows.AppendRows(nil), rows.Schema.Width(), rows.Schema.NeedNumbers("points")
	}
	if sheet, ok := t.Sheet.(Remarker); ok && err != nil {
		return nil, sheet.ExplainBlanks(err)
	} else if err != nil {
		return nil, err
	}
	schema := table.PointSchema(table.Float64, []int{dim}, rows.Schema.Names())
	schema.Headerless = rows.Schema.Headerless
	return table.NewPoints(schema, values), nil
}

// An Origin says where a column of the frame came from.
type Origin struct {
	Position     int  // in the sheet
	HasValues    bool // not every cell is blank
	DecimalComma bool // is what a number written into the column should have
}

// Origins describes each column of the frame that Read returned.
func (t *Table) Origins() []Origin {
	origins, shown := make([]Origin, len(t.builders)), shownMark(t.builders)
	for j, b := range t.builders {
		origins[j] = Origin{b.position, b.values > 0, cmp.Or(b.mark(), byte(t.o.Decimal), shown) == ','}
	}
	return origins
}
