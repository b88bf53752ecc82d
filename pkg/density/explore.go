package density

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ebb-sampler/ebb/pkg/density/internal/proposal"
)

// Options are those of [Explore].
type Options struct {
	Seed uint64
	// Progress, if it is not nil, is told how many rows have been evaluated, by one goroutine at a time.
	Progress func(calls int64)
}

// A Report holds the figures of an exploration.
type Report struct {
	LogZ      float64 `json:"log_z"`       // the logarithm of the density's integral
	LogZError float64 `json:"log_z_error"` // its standard error
	Calls     int64   `json:"calls"`       // rows that exploration evaluated

	CallsPerRow float64 `json:"calls_per_row"`
	Acceptance  float64 `json:"acceptance"`
	// TotalVariation estimates how far the law of the rows is from the density, over the modes that were found.
	TotalVariation float64 `json:"total_variation"`
	Components     int     `json:"components"`
	AnnealingSteps int     `json:"annealing_steps"`
}

// String gives the report in a line.
func (r Report) String() string {
	return fmt.Sprintf("log Z = %.4f ± %.4f, from two runs that agree and %d calls; a row takes %.1f calls", r.LogZ, r.LogZError, r.Calls, r.CallsPerRow)
}

// Explore learns how to sample a density. If the result is not to be trusted it tries again with four
// times the effort, and then gives an [ErrUntrusted] with the reason.
func Explore(ctx context.Context, t Target, f Func, o Options) (s *Sampler, report Report, err error) {
	if err := t.Validate(); err != nil {
		return nil, report, err
	}
	e := &explorer{target: &t, f: f, progress: o.Progress}
	random := proposal.NewStream(o.Seed)
	if err := e.newField().check(ctx, random.Sub(0)); err != nil {
		return nil, report, err
	}
	for _, effort := range []int{1, 4} {
		if s, report, err = e.twice(ctx, effort, random.Sub(effort)); !errors.Is(err, ErrUntrusted) {
			break
		}
	}
	report.Calls = e.calls
	return s, report, err
}

// An explorer counts the calls of all its runs.
type explorer struct {
	target   *Target
	f        Func
	progress func(int64)

	mu    sync.Mutex
	calls int64
}

func (e *explorer) newField() *field {
	return &field{Target: e.target, f: func(ctx context.Context, logp, gradient, x []float64) error {
		e.mu.Lock()
		if e.calls += int64(len(logp)); e.progress != nil {
			e.progress(e.calls)
		}
		e.mu.Unlock()
		return e.f(ctx, logp, gradient, x)
	}}
}

// twice makes two independent runs, and returns the sampler whose rows cost less.
func (e *explorer) twice(ctx context.Context, effort int, random proposal.Stream) (*Sampler, Report, error) {
	var runs [2]run
	var samples [2]*sample
	var doubts [2]error // which end neither run, so that the count of calls is the same every time
	group, ctx := errgroup.WithContext(ctx)
	for i := range runs {
		runs[i] = run{field: e.newField(), random: random.Sub(i), effort: effort}
		group.Go(func() (err error) {
			if samples[i], err = runs[i].explore(ctx); errors.Is(err, ErrUntrusted) {
				doubts[i], err = err, nil
			}
			return err
		})
	}
	for _, err := range []error{group.Wait(), doubts[0], doubts[1]} {
		if err != nil {
			return nil, Report{}, err
		}
	}
	if err := agree(runs, samples); err != nil {
		return nil, Report{}, err
	}
	price := func(i int) float64 { return runs[i].CallsPerRow() * samples[i].shortfall() }
	better := 0
	if price(1) < price(0) {
		better = 1
	}
	s := runs[better].Sampler
	report := Report{
		CallsPerRow: s.CallsPerRow(), Acceptance: min(1/s.Tries, 1), TotalVariation: samples[better].shortfall(),
		Components: len(s.Proposal), AnnealingSteps: s.Steps,
	}
	report.LogZ, report.LogZError = logZ(samples)
	return s, report, nil
}

func (r *run) explore(ctx context.Context) (*sample, error) {
	starts := min(max(8192/r.field.Dim, 128), 2048) * r.effort
	ends, hills, err := r.field.search(ctx, starts, r.draw())
	if err != nil {
		return nil, err
	}
	if r.Sampler, err = r.field.firstProposal(ctx, ends, hills, r.draw()); err != nil {
		return nil, err
	}
	if err := r.adapt(ctx); err != nil {
		return nil, err
	}
	return r.settle(ctx)
}
