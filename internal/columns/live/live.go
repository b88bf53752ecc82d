// Package live turns samples of a table into events that happen now.
//
// A stream is a series of periods. Each is a new sample of the whole table, so it spans the real
// rows' time at their pace. Only one period is held at a time.
package live

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A Period is the rows of one sample.
type Period struct {
	Rows *table.Frame
	// Subjects has the subject of each row. It is nil if each is its own.
	Subjects []int32
}

// A Clock tells the time of each event.
type Clock struct {
	Column int     // that has it
	Unit   float64 // the column's units in a second
	// Constant are the columns of a subject. Their dates move once, with its first event.
	Constant []int
	// Rate, if above 0, is the events in a second. Otherwise they keep the gaps that they were drawn with.
	Rate float64
}

// mostAtOnce bounds the events of one frame.
const mostAtOnce = 4096

// Events yields the rows of periods in order of time, each when it is due and stamped with that
// time. Its other dates move by as much. The first is due at once.
func (c Clock) Events(ctx context.Context, periods iter.Seq2[Period, error]) iter.Seq2[*table.Frame, error] {
	return func(yield func(*table.Frame, error) bool) {
		var began time.Time
		elapsed := 0.0 // seconds, before this period
		for p, err := range periods {
			if err != nil {
				yield(nil, err)
				return
			}
			if began.IsZero() {
				began = time.Now()
			}
			order, due, length := c.schedule(p.Rows)
			s := stamper{Clock: c, Period: p, start: float64(began.UnixMicro())/1e6 + elapsed, shifts: map[int32]float64{}}
			for len(order) > 0 {
				if err := sleep(ctx, due[0]+elapsed-time.Since(began).Seconds()); err != nil {
					yield(nil, err)
					return
				}
				n, now := 1, time.Since(began).Seconds()-elapsed
				for n < min(len(due), mostAtOnce) && due[n] <= now {
					n++
				}
				if !yield(s.stamp(order[:n], due[:n]), nil) {
					return
				}
				order, due = order[n:], due[n:]
			}
			elapsed += length
		}
	}
}

func sleep(ctx context.Context, seconds float64) error {
	if seconds <= 0 {
		return ctx.Err()
	}
	const longest = 1e9 // seconds, within a Duration
	return wait.Sleep(ctx, time.Duration(min(seconds, longest)*float64(time.Second)))
}

// schedule returns the rows in order of time, the second of the period at which each is due,
// and the period's length. A row with no time goes with the one before it.
func (c Clock) schedule(rows *table.Frame) (order []int, due []float64, length float64) {
	times := rows.AppendColumn(nil, c.Column)
	last := 0.0
	if first := slices.IndexFunc(times, func(v float64) bool { return !math.IsNaN(v) }); first >= 0 {
		last = times[first]
	}
	for i, v := range times {
		if !math.IsNaN(v) {
			last = v
		}
		times[i], order = last, append(order, i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	for k, i := range order {
		due = append(due, (times[i]-times[order[0]])/c.Unit)
		if c.Rate > 0 {
			due[k] = float64(k) / c.Rate
		}
	}
	n := float64(len(due))
	if c.Rate > 0 {
		return order, due, n / c.Rate
	}
	return order, due, due[len(due)-1] + max(due[len(due)-1]/n, rows.Schema.Columns[c.Column].Step()/c.Unit)
}

// A stamper moves the dates of a period's rows.
type stamper struct {
	Clock
	Period
	start  float64           // of the period, in seconds since 1970
	shifts map[int32]float64 // of each subject that has had an event
}

func (s *stamper) stamp(rows []int, due []float64) *table.Frame {
	events, schema := s.Rows.Pick(rows), s.Rows.Schema
	columns := make([][]float64, schema.Width())
	for j := range columns {
		columns[j] = events.AppendColumn(nil, j)
	}
	clock := &schema.Columns[s.Column]
	for k, i := range rows {
		stamp := clock.Round(float64((s.start+due[k])*s.Unit) - float64(clock.Step()*0.499)) // a day is not rounded up to the next
		shift := (stamp - columns[s.Column][k]) / s.Unit
		if math.IsNaN(shift) {
			shift, stamp = 0, math.NaN()
		}
		first := shift
		if s.Subjects != nil {
			if earlier, ok := s.shifts[s.Subjects[i]]; ok {
				first = earlier
			}
			s.shifts[s.Subjects[i]] = first
		}
		for j := range columns {
			switch {
			case j == s.Column:
				columns[j][k] = stamp
			case !schema.Columns[j].HasDay():
			case slices.Contains(s.Constant, j):
				columns[j][k] += first
			default:
				columns[j][k] += shift
			}
		}
	}
	return table.NewFrame(schema, columns)
}
