package codec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/columns/condition"
	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// Bounds reads conditions on the coordinates of points, as ranges in the user's units. That of
// a value has equal ends. It returns the other conditions too, which are for [Mapping.Given].
func (c *Codec) Bounds(conditions []string) (bounds []diffusion.Range, others []string, err error) {
	p, ok := c.Mapping.(*points)
	if !ok {
		return nil, conditions, nil
	}
	for _, text := range conditions {
		if p.Label != nil && strings.HasPrefix(text, p.Label.Name+"=") {
			others = append(others, text)
			continue
		}
		column, value, err := condition.Split(p.Columns, text)
		if errors.Is(err, table.ErrUnknownColumn) && p.Label != nil {
			_, hint := p.Label.given([]string{text})
			err = fmt.Errorf("%w, or else coordinates by their numbers", hint)
		}
		if err != nil {
			return nil, nil, err
		}
		bound, err := parseBound(column, value)
		if slices.ContainsFunc(bounds, func(b diffusion.Range) bool { return b.Column == column }) {
			err = errors.New("a coordinate takes one value or one range")
		}
		if err != nil {
			return nil, nil, fmt.Errorf("column %q: %w", p.Columns.Name(column), err)
		}
		bounds = append(bounds, bound)
	}
	return bounds, others, nil
}

func parseBound(column int, text string) (diffusion.Range, error) {
	number := func(text string, open float64) (float64, error) {
		v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		switch {
		case text == "" && open != 0:
			return open, nil
		case err != nil || !portable.Finite(v):
			return 0, fmt.Errorf("%.40q is not a finite number", text)
		}
		return v, nil
	}
	loText, hiText, isRange := strings.Cut(text, "..")
	if !isRange {
		v, err := number(text, 0)
		return diffusion.Range{Column: column, Lo: v, Hi: v}, err
	}
	lo, loErr := number(loText, -math.MaxFloat64)
	hi, err := number(hiText, math.MaxFloat64)
	if err = cmp.Or(loErr, err); err == nil && lo > hi {
		err = fmt.Errorf("the range %s ends before it starts", text)
	}
	return diffusion.Range{Column: column, Lo: lo, Hi: hi}, err
}

// Within returns a codec of points whose rows keep to some bounds exactly, whatever
// the model's arithmetic has rounded. It decodes to float64 if float32 cannot spell them.
func (c *Codec) Within(bounds []diffusion.Range) *Codec {
	if len(bounds) == 0 {
		return c
	}
	return c.changed(func(p *points) {
		p.Bounds = bounds
		for _, b := range bounds {
			for _, end := range []float64{b.Lo, b.Hi} {
				if math.Abs(end) < math.MaxFloat64 && portable.Shortest(float32(end)) != end {
					p.Columns.Element = table.Float64
				}
			}
		}
	})
}

func confined[T float32 | float64](block []T, dim int, bounds []diffusion.Range) []T {
	for _, b := range bounds {
		for k := b.Column; k < len(block); k += dim {
			block[k] = T(min(max(float64(block[k]), b.Lo), b.Hi))
		}
	}
	return block
}

// EncodeKnown is [Mapping.Encode] for points with blanks, each of which becomes a [diffusion.Hole].
func (c *Codec) EncodeKnown(f *table.Frame) (diffusion.Batch, error) {
	from, err := f.Schema.Locate(c.Schema())
	if err != nil {
		return diffusion.Batch{}, err
	}
	x := diffusion.NewBatch(f.Rows, len(from))
	shift, scale := c.Affine()
	for i := range f.Rows {
		for j, k := range from {
			v := f.At(i, k)
			if len(shift) > 0 {
				v -= shift[j]
			}
			switch v /= scale; {
			case math.IsNaN(v):
				v = diffusion.Hole
			case math.Abs(v) > diffusion.MaxKnown:
				return x, fmt.Errorf("the number in row %d of column %q is too large for the model", f.RowNumber(i), f.Schema.Name(k))
			}
			x.Row(i)[j] = float32(v)
		}
	}
	return x, nil
}
