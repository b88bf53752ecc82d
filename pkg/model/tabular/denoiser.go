package tabular

import (
	"context"
	"errors"
	"fmt"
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

// A row that runs into a dead end begins again, with other noise. After some attempts it goes
// on alone, so that given cells that no row can have are soon found out.
const attemptsTogether, maxAttempts = 10, 2000

// drawBlock fills the sampler's first rows.
func (s *sampler) drawBlock(x diffusion.Batch) error {
	kernel.Bits(vector.Resize(&s.words, 4*x.Rows), 4, kernel.Key{Seed: x.Seed, Purpose: kernel.Step}, x.FirstRow)
	for i := range x.Rows {
		s.rows[i].stuck, s.rows[i].attempts = true, 0
	}
	for {
		s.active = s.active[:0]
		for i := range x.Rows {
			r, w := &s.rows[i], s.words[4*i:]
			if !r.stuck || r.attempts >= attemptsTogether && len(s.active) > 0 {
				continue
			}
			if s.table.Chained && r.attempts == attemptsTogether { // its context is at fault, and the client can choose another
				r.giveUp()
				continue
			}
			if r.attempts == maxAttempts {
				return errors.New("no row was found that has the given cells and keeps the table's rules")
			}
			r.random.Seed(uint64(w[0])<<32|uint64(w[1]), uint64(w[2]+r.attempts)<<32|uint64(w[3]))
			r.attempts++
			if err := s.begin(r, x.Slice(i, i+1).Given); err != nil {
				return err
			}
			s.active = append(s.active, r)
		}
		if len(s.active) == 0 {
			return nil
		}
		s.drawRestricted()
		s.drawEarly()
		for _, j := range s.table.Order {
			s.reveal(j, true, func(*row) bool { return true })
		}
	}
}
