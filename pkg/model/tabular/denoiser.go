package tabular

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ebb-sampler/ebb/internal/kernel"
	"github.com/ebb-sampler/ebb/internal/vector"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
)

// A denoiser draws whole rows, a block at a time and a column at a time.
type denoiser struct {
	*Model
	scratch sync.Pool
}

func newDenoiser(m *Model) *denoiser {
	d := &denoiser{Model: m}
	d.scratch.New = func() any { return newSampler(m) }
	return d
}

// maxAttempts is how often a row is begun before its given cells count as impossible.
const maxAttempts = 50

// Denoise implements [diffusion.Denoiser], as [diffusion.Info].Cells describes. It reads
// the given cells, the seed and the numbers of the rows of x, and not their values.
func (d *denoiser) Denoise(ctx context.Context, dst, x diffusion.Batch, _ float64) error {
	switch dim := d.table.Dim(); {
	case x.Dim != dim || dst.Dim != dim || len(dst.Data) != x.Rows*dim:
		return fmt.Errorf("the model takes rows of %d values, not %d", dim, x.Dim)
	case len(x.Given) != 0 && len(x.Given) != x.Rows*d.table.GivenDim():
		return fmt.Errorf("the model takes %d given values for a row, not %d", d.table.GivenDim(), x.GivenDim())
	}
	s := d.scratch.Get().(*sampler)
	defer d.scratch.Put(s)
	for first := 0; first < x.Rows; first += len(s.rows) {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(first+len(s.rows), x.Rows)
		if err := s.drawBlock(x.Slice(first, end)); err != nil {
			return err
		}
		for i := first; i < end; i++ {
			d.table.Write(dst.Row(i), s.rows[i-first].result)
		}
	}
	return nil
}

// drawBlock fills the sampler's first rows. One that runs into a dead end begins again, with other noise.
func (s *sampler) drawBlock(x diffusion.Batch) error {
	vector.Resize(&s.words, 4*x.Rows)
	for i := range x.Rows {
		s.rows[i].stuck = true
	}
	for attempt := range uint32(maxAttempts) {
		kernel.Bits(s.words, 4, kernel.Key{Seed: x.Seed, Purpose: kernel.Step, Step: attempt}, x.FirstRow)
		s.active = s.active[:0]
		for i := range x.Rows {
			if r, w := &s.rows[i], s.words[4*i:]; r.stuck {
				r.random.Seed(uint64(w[0])<<32|uint64(w[1]), uint64(w[2])<<32|uint64(w[3]))
				if err := s.begin(r, x.Slice(i, i+1).Given); err != nil {
					return err
				}
				s.active = append(s.active, r)
			}
		}
		s.drawRestricted()
		for _, j := range s.table.Order {
			s.reveal(j, true, func(*row) bool { return true })
		}
		if !slices.ContainsFunc(s.active, func(r *row) bool { return r.stuck }) {
			return nil
		}
	}
	return errors.New("no row was found that has the given cells and keeps the table's rules")
}
