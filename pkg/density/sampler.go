package density

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// A Sampler is what exploration has learnt of a density. It is plain data, and nothing changes it once it is made.
type Sampler struct {
	Target   Target
	Centre   []float64 // the origin of the proposal, in the coordinates that have no bounds
	Proposal proposal.Mixture
	Steps    int // of annealing, between a draw of the proposal and its test

	// A draw of weight w is kept with the probability min(1, w/exp(LogBound)), which takes Tries on average.
	LogBound, Tries float64

	// Shift is taken from the rows, so that float32 can hold a narrow law that is far from 0.
	Shift []float64
}

// bare returns the target without what only the search needs.
func (t *Target) bare() Target {
	bare := *t
	bare.Starts = nil
	return bare
}

// Validate checks a sampler that came from a message.
func (s *Sampler) Validate(dim int) error {
	if s == nil || s.Target.Dim != dim || len(s.Centre) != dim || len(s.Shift) != dim || slices.ContainsFunc(s.Shift, func(v float64) bool { return !finite(v) }) ||
		s.Steps < 0 || s.Steps > mostPathCalls || !(s.Tries > 0 && s.Tries <= mostTries) || !finite(s.LogBound) {
		return errors.New("the sampler of the density is damaged")
	}
	return cmp.Or(s.Target.Validate(), s.Proposal.Validate(dim))
}

// pathCalls returns the evaluations that one draw takes.
func (s *Sampler) pathCalls() int { return 1 + s.Steps*s.Target.dynamics().leaps }

// CallsPerRow returns the mean number of times that the density is evaluated for a row.
func (s *Sampler) CallsPerRow() float64 { return s.Tries * float64(s.pathCalls()) }

// Draw stores the rows numbered from firstRow in dst, less the shift. A row is the first of its own draws
// that is kept (rejection sampling), so it depends on its number and the seed alone.
func (s *Sampler) Draw(ctx context.Context, f Func, dst []float32, seed, firstRow uint64) error {
	const callRows = 1024 // when few rows are left, each makes several draws at once
	d := s.Target.Dim
	field := &field{Target: &s.Target, f: f, shift: s.Shift}
	for part := range slices.Chunk(dst, d*s.mostPaths()) {
		open := make([]int, len(part)/d)
		for i := range open {
			open[i] = i
		}
		for tried := 0; len(open) > 0; {
			if float64(tried) > 100*(1+s.Tries) {
				return fmt.Errorf("%w: row %d was refused %d times; the density is no longer the one that was explored", ErrUntrusted, firstRow+uint64(open[0]), tried)
			}
			each := max(1, min(callRows/len(open), int(math.Ceil(2*s.Tries))))
			var streams []proposal.Stream
			for _, i := range open {
				for try := range each {
					streams = append(streams, proposal.NewStream(seed).Sub(int(firstRow)+i).Sub(tried+try))
				}
			}
			p := &paths{Sampler: s, field: field, strict: true}
			kept, err := p.test(ctx, streams)
			if err != nil {
				return err
			}
			open, tried = p.finish(part, open, kept), tried+each
		}
		firstRow += uint64(len(part) / d)
	}
	return nil
}

// mostPaths is the number of paths that are held at once.
func (s *Sampler) mostPaths() int { return min(proposal.MaxPoints, 1<<23/s.Target.Dim) }

// labels draws the component of each stream.
func (s *Sampler) labels(streams []proposal.Stream) []int {
	labels := make([]int, len(streams))
	for i, stream := range streams {
		labels[i] = s.Proposal.Choose(stream.Sub(1))
	}
	return labels
}

// test runs a path for each stream. It returns where each is among the paths, or −1 if it is refused.
func (p *paths) test(ctx context.Context, streams []proposal.Stream) ([]int, error) {
	origins, err := p.run(ctx, streams, p.labels(streams))
	kept := make([]int, len(origins))
	for at, i := range origins {
		if kept[i] = at; portable.QuickLog(streams[i].Sub(2).Uniform()) > p.logWeights[at]-p.LogBound {
			kept[i] = -1
		}
	}
	return kept, err
}

// finish stores the first kept draw of each open row, and returns the rows that have none.
func (p *paths) finish(dst []float32, open, kept []int) (left []int) {
	each := len(kept) / len(open)
	for k, row := range open {
		own := kept[k*each:][:each]
		first := slices.IndexFunc(own, func(at int) bool { return at >= 0 })
		if first < 0 {
			left = append(left, row)
			continue
		}
		for j, centre := range p.Centre {
			x, _, _ := p.Target.bound(j, centre+float64(p.y.Row(j)[own[first]]))
			dst[row*p.Target.Dim+j] = float32(x - p.Shift[j])
		}
	}
	return left
}
