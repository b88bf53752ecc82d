package related

import (
	"context"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/table"
)

const (
	maxJoinedColumns = 40 // of each table
	maxJoinedCells   = 20_000_000
)

func (s *study) assess(ctx context.Context, scope quality.Scope, frames [2]*table.Frame) (*quality.Figures, *quality.Judgement, error) {
	figures, err := scope.Compare(ctx, frames[0], frames[1], s.Seed)
	if err != nil {
		return nil, nil, err
	}
	j, err := quality.Judge(ctx, figures, s.Seed)
	return figures, j, err
}

// judge compares frames whose first columns, up to the scope's split, are of one table. It keeps the
// faults that name a later column and, if both is set, also one of the first.
func (s *study) judge(ctx context.Context, scope quality.Scope, frames [2]*table.Frame, both bool) (*Joined, error) {
	scope.Joined = true
	figures, j, err := s.assess(ctx, scope, frames)
	if err != nil {
		return nil, err
	}
	names := frames[0].Schema.Names()
	isFirst := func(name string) bool { return slices.Contains(names[:scope.Split], name) }
	isLater := func(name string) bool { return !isFirst(name) }
	keeps := func(columns []string) bool {
		return slices.ContainsFunc(columns, isLater) && (!both || slices.ContainsFunc(columns, isFirst))
	}
	j.Verdict.Faults = slices.DeleteFunc(j.Verdict.Faults, func(f quality.Fault) bool { return !keeps(f.Columns) })
	j.Rules = slices.DeleteFunc(j.Rules, func(r quality.Rule) bool { return !keeps(r.Columns) || !slices.ContainsFunc(r.Columns, isFirst) })
	return &Joined{figures, j, figures.Trend, j.TrendRange, j.Detection, j.DetectionRange, j.Verdict.Faults}, nil
}

// compareAcross compares the rows of a child, each beside its parent's.
func (s *study) compareAcross(ctx context.Context, link *Link) (*Joined, error) {
	t, key := link.table, s.Tables[link.table].ForeignKeys[link.key]
	if s.copies[key.Parent] || !s.hasRows(t) || !s.hasRows(key.Parent) {
		return nil, nil
	}
	var frames [2]*table.Frame
	scope, above := quality.Scope{Parts: s.parts}, s.subjects(key.Parent)
	for side, d := range s.sides {
		own, inherited := atMost(s.learnt(side, t)), atMost(s.learnt(side, key.Parent))
		rows, parents := linked(d.Rows[t].Parents[link.key], maxJoinedCells/max(1, len(own)+len(inherited)))
		if len(own) == 0 || len(inherited) == 0 || len(rows) == 0 {
			return nil, nil
		}
		if key.Parent == t {
			for j := range inherited {
				inherited[j].Name = link.Child + strings.TrimPrefix(inherited[j].Name, s.Tables[t].Name)
			}
		}
		frames[side], scope.Split = frameOf(slices.Concat(through(own, rows), through(inherited, parents)), len(rows)), len(own)
		if above[side] != nil {
			parents = follow(parents, above[side])
		}
		scope.Subjects[side], _ = number(parents)
	}
	if slices.Max(scope.Subjects[0]) < 1 || slices.Max(scope.Subjects[1]) < 1 { // one parent varies with nothing
		return nil, nil
	}
	return s.judge(ctx, scope, frames, true)
}

func atMost(columns []column) []column { return columns[:min(len(columns), maxJoinedColumns)] }

// linked returns about so many rows that have a parent, and their parents. It takes all of a parent's rows or none.
func linked(all []int32, most int) (rows, parents []int32) {
	step := int32(len(all)/most + 1)
	for i, parent := range all {
		if parent >= 0 && parent%step == 0 {
			rows, parents = append(rows, int32(i)), append(parents, parent)
		}
	}
	return rows, parents
}

// through returns columns as some rows have them.
func through(columns []column, rows []int32) []column {
	for j, c := range columns {
		columns[j].at = func(i int) float64 { return c.at(int(rows[i])) }
	}
	return columns
}
