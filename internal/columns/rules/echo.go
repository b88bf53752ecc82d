package rules

import (
	"github.com/ebb-sampler/ebb/pkg/table"
)

// An echo says that a column has the level of another, as a season's team is often that of
// the season before. It may hold in any share of the rows. A network could learn it only
// level by level.
type echo struct {
	Source int `json:"source"`
	Column int `json:"column"`

	source, column *table.Column
	levels         []float64 // of the column, for each of the source's; −1 where it has none
}

func (e *echo) bind(columns []table.Column) error {
	if err := checkColumns(columns, (*table.Column).HasLevels, e.Source, e.Column); err != nil {
		return err
	}
	e.source, e.column = &columns[e.Source], &columns[e.Column]
	e.levels = e.source.LevelsIn(e.column)
	return nil
}

func (e *echo) names() []int         { return []int{e.Source, e.Column} }
func (e *echo) precedence() [][2]int { return nil }
func (e *echo) sentence() string     { return spellName(e.column.Name) + " is " + spellName(e.source.Name) }

func (e *echo) judge(row []float64) verdict {
	if isBlank(row[e.Source]) || isBlank(row[e.Column]) {
		return moot
	}
	return keptIf(e.levels[int(row[e.Source])] == row[e.Column])
}

func (e *echo) narrow(r *Row) bool {
	source := &r.domains[e.Source]
	return !source.isFixed() || r.clip(e.Column, e.levels[int(source.Lo)], e.levels[int(source.Lo)])
}

func (e *echo) oppose(r *Row) bool {
	source := &r.domains[e.Source]
	return !source.isFixed() || r.exclude(e.Column, e.levels[int(source.Lo)])
}

// findEchoes gives each column of many levels the context that it most often repeats.
func (f *finder) findEchoes() {
	const fewestLevels, leastExcess = 4, 0.1
	columns := f.those((*table.Column).HasLevels)
	for _, j := range columns {
		if j < f.context || f.decided[j] != nil || len(f.columns[j].Levels) < fewestLevels {
			continue
		}
		var best *entry
		excess := leastExcess
		for _, source := range columns {
			e := &entry{Echo: &echo{Source: source, Column: j}}
			if source >= f.context || !f.prepare(e) {
				continue
			}
			seen, chance := f.countSample(e, len(f.rows)), f.countShuffled(e, source).rate()
			if gain := chance - seen.rate(); gain > excess && f.isNoAccident(seen, chance, float64(len(columns)*f.context)) {
				best, excess = e, gain
			}
		}
		if best != nil {
			f.verify(best)
			f.found = append(f.found, best)
		}
	}
}
