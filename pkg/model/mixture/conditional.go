package mixture

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/model"
)

// givenEntry is where the file of a conditional mixture keeps its condition.
const givenEntry = "given"

// A condition is what [Model.Conditional] was called with.
type condition struct {
	Evidence *diffusion.Evidence `json:"evidence"`
	Mean     bool                `json:"mean"`
}

// A conditional is a mixture given an observation, which is a mixture again. Its rows
// are drawn exactly, as the single cell of a table would be.
type conditional struct {
	prior *Model
	condition
	shared   *given  // nil if each row brings its own values
	attempts float64 // that a row takes, on average
}

// Conditional implements [model.Conditioner].
func (m *Model) Conditional(e *diffusion.Evidence, mean bool) (model.Model, error) {
	c := &conditional{prior: m, condition: condition{e, mean}, attempts: 1}
	if e == nil {
		return c, nil
	}
	if err := e.Validate(m.info.Dim); err != nil {
		return nil, err
	}
	if mean && len(e.Ranges) > 0 {
		return nil, fmt.Errorf("%w: a mean within ranges has none", model.ErrNoClosedForm)
	}
	c.shared = newGiven(m.components, e)
	err := c.shared.weigh(e.Values)
	if err == nil {
		c.attempts, err = c.shared.attempts()
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// readCondition returns m, given whatever its file says.
func readCondition(m *Model, f *model.File) (model.Model, error) {
	if !f.HasEntry(givenEntry) {
		return m, nil
	}
	var c condition
	if err := f.Entry(givenEntry, &c); err != nil {
		return nil, err
	}
	return m.Conditional(c.Evidence, c.Mean)
}

func (c *conditional) Codec() *codec.Codec { return c.prior.Codec() }

func (c *conditional) Info() diffusion.Info {
	const scalar = 20 // multiply-adds of the kernels in the time of one here
	prior := c.prior.info
	return diffusion.Info{Dim: prior.Dim, Shift: prior.Shift, Scale: prior.Scale, Cells: 1, Cost: scalar * prior.Cost * c.attempts}
}

func (c *conditional) File() *model.File {
	f := c.prior.File()
	f.SetEntry(givenEntry, c.condition)
	return f
}

func (c *conditional) Open(o model.Options) (diffusion.Denoiser, error) {
	if err := o.Check("a mixture"); err != nil {
		return nil, err
	}
	return diffusion.DenoiserFunc(func(ctx context.Context, dst, x diffusion.Batch, _ float64) error {
		if x.Dim != c.prior.info.Dim || len(x.Data) != x.Rows*x.Dim || len(dst.Data) != len(x.Data) {
			return errors.New("the rows do not fit the mixture")
		}
		if c.shared != nil {
			return c.shared.fill(ctx, dst, x, c.Mean)
		}
		return c.complete(ctx, dst, x)
	}), nil
}

// complete fills the holes of each row. Rows with the same holes share their factors.
func (c *conditional) complete(ctx context.Context, dst, x diffusion.Batch) error {
	known, order := make([]diffusion.Evidence, x.Rows), make([]int, x.Rows)
	for i := range order {
		order[i] = i
		known[i].SetKnown(x.Row(i))
	}
	slices.SortFunc(order, func(i, j int) int { return slices.Compare(known[i].Columns, known[j].Columns) })
	var g *given
	for _, i := range order {
		if g == nil || !slices.Equal(g.Columns, known[i].Columns) {
			g = newGiven(c.prior.components, &known[i])
		}
		err := g.weigh(known[i].Values)
		if err == nil {
			err = g.fill(ctx, dst.Slice(i, i+1), x.Slice(i, i+1), c.Mean)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
