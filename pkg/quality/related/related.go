// Package related says how like a reference database another is: table by table,
// across each foreign key, and by each parent with its children.
//
// Rows that have an ancestor in common are not independent. They count as one subject
// wherever a figure is held against chance.
package related

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ebb-sampler/ebb/pkg/database"
	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	distance "github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// Options are those of [Compare].
type Options struct {
	MaxPoints int      // W₂ is exact up to so many rows of each table; the default is 2,000
	Seed      uint64   // picks subsamples and permutations
	Public    []string // tables whose copies are no leak, whatever they hold
}

// A Comparison is that of a database B with a reference A. Pairs of values are A's, then B's.
type Comparison struct {
	Verdict quality.Verdict `json:"verdict"`
	Tables  []*Table        `json:"tables"`
	Links   []*Link         `json:"links"`
}

// A Table compares one table.
type Table struct {
	Name string `json:"name"`
	Rows [2]int `json:"rows"`
	// Copy says that it is a small reference with no people, and B has A's very rows.
	Copy bool  `json:"copy"`
	Keys []Key `json:"keys"`
	// Own compares its own columns. It is nil for a copy, or if there is nothing to compare.
	Own *distance.Assessment `json:"own,omitempty"`
	// Identifiers says which real ones come back, for a table that has nothing else to compare.
	Identifiers []quality.Rare `json:"identifiers,omitempty"`
	// Family compares its rows beside their children's aggregates. It is nil for a copy, or if it has no children.
	Family *Joined `json:"family,omitempty"`

	faults []quality.Fault // of its own columns
}

// A Key is a primary or unique one.
type Key struct {
	Columns string `json:"columns"`
	Repeats [2]int `json:"repeats"` // rows with the key of an earlier one
	Excess  bool   `json:"excess"`
}

// A Link compares what a foreign key joins.
type Link struct {
	Child   string `json:"child"` // as TABLE.COLUMN
	Parent  string `json:"parent"`
	Orphans [2]int `json:"orphans"`
	Excess  bool   `json:"excess"`
	// Children compares the number of children that a parent has. It is nil if the
	// parent is a copy: its key is then a category among the child's own columns.
	Children *quality.Column `json:"children,omitempty"`
	// Family has Children among its columns, at Place.
	Family *Joined `json:"-"`
	Place  int     `json:"-"`
	// Across compares each column of the child with each of its parent, or is nil.
	Across *Joined `json:"across,omitempty"`

	table, key int
}

// Joined compares rows that have the cells of several tables.
type Joined struct {
	*quality.Figures   `json:"-"`
	*quality.Judgement `json:"-"`

	Trend          float64         `json:"trend"` // the mean error of a pair across the tables, in percent
	TrendRange     quality.Range   `json:"trend_range"`
	Detection      float64         `json:"detection"`
	DetectionRange quality.Range   `json:"detection_range"`
	Faults         []quality.Fault `json:"faults"` // that no one table has
}

// A study is two databases with one catalog.
type study struct {
	*database.Catalog
	Options
	sides  [2]*database.Database
	copies []bool
	parts  int // comparisons in all
}

// Compare measures b against the reference a, whose keys it uses for both. Tables and
// columns are matched by name, and b's others are left out.
func Compare(ctx context.Context, a, b *database.Database, o Options) (*Comparison, error) {
	b, err := b.As(a)
	if err != nil {
		return nil, fmt.Errorf("the second database is not like the first: %w", err)
	}
	s := &study{Catalog: a.Catalog, Options: o, sides: [2]*database.Database{a, b}}
	if err := s.findCopies(); err != nil {
		return nil, err
	}
	r := s.countKeys()
	for t, result := range r.Tables {
		if err := s.compareTable(ctx, t, result, r.Links); err != nil {
			return nil, fmt.Errorf("table %q: %w", result.Name, err)
		}
	}
	for _, link := range r.Links {
		if link.Across, err = s.compareAcross(ctx, link); err != nil {
			return nil, fmt.Errorf("%s: %w", link.Child, err)
		}
	}
	r.Verdict = s.verdict(r)
	return r, nil
}

// countKeys lists the tables and links, with their repeated keys and orphans.
func (s *study) countKeys() *Comparison {
	r, parents := &Comparison{Links: []*Link{}}, map[int]bool{}
	for t := range s.Tables {
		described := &s.Tables[t]
		result := &Table{Name: described.Name, Rows: [2]int{s.sides[0].Rows[t].Len, s.sides[1].Rows[t].Len}, Copy: s.copies[t], Keys: []Key{}}
		for _, columns := range described.Keys() {
			key := Key{Columns: described.Spell(columns)}
			for side, d := range s.sides {
				_, key.Repeats[side] = d.Rows[t].Index(columns)
			}
			key.Excess = quality.Exceeds(key.Repeats, result.Rows)
			result.Keys = append(result.Keys, key)
		}
		for k, key := range described.ForeignKeys {
			orphans := [2]int{s.sides[0].Orphans(t, k), s.sides[1].Orphans(t, k)}
			r.Links = append(r.Links, &Link{
				Child: described.Spell(key.Columns), Parent: s.Tables[key.Parent].Spell(key.ParentColumns),
				Orphans: orphans, Excess: quality.Exceeds(orphans, result.Rows), table: t, key: k,
			})
			if !s.copies[key.Parent] {
				s.parts, parents[key.Parent] = s.parts+1, true
			}
		}
		if r.Tables = append(r.Tables, result); !result.Copy {
			s.parts++
		}
	}
	s.parts += len(parents)
	return r
}

func (s *study) hasRows(t int) bool { return s.sides[0].Rows[t].Len > 0 && s.sides[1].Rows[t].Len > 0 }

func (s *study) compareTable(ctx context.Context, t int, result *Table, links []*Link) (err error) {
	const maxPoints = 2000
	if s.copies[t] || !s.hasRows(t) {
		return nil
	}
	scope := quality.Scope{Subjects: s.subjects(t), Parts: s.parts}
	if len(s.learnt(0, t)) > 0 {
		o := wasserstein.Options{MaxPoints: cmp.Or(s.MaxPoints, maxPoints), Seed: s.Seed}
		if result.Own, err = distance.AssessWithin(ctx, scope, s.own(0, t), s.own(1, t), o); err != nil {
			return err
		}
		result.faults = result.Own.Verdict.Faults
	} else if err := s.compareIdentifiers(ctx, t, scope, result); err != nil {
		return err
	}
	result.Family, err = s.compareFamily(ctx, t, scope, links)
	return err
}
