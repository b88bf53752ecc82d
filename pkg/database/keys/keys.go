// Package keys infers the keys of related tables from the names and values of their columns.
//
// A name proposes, and the values must agree. Small whole numbers fall inside any range of
// ids, so values alone make a key only where chance would seldom have them fit so well.
package keys

import (
	"slices"

	"github.com/ebb-sampler/ebb/pkg/database"
)

// Infer adds the keys that a catalog does not declare. Call [database.Database.Link] afterwards.
func Infer(d *database.Database) {
	all := make([]*sheet, len(d.Tables))
	for t := range all {
		all[t] = newSheet(d, t)
		all[t].Inferred = len(all[t].Keys()) == 0
	}
	for _, s := range all {
		for _, c := range s.columns {
			if c.claim = c.findClaim(all); c.claim > noClaim && (s.own == nil || c.outranks(s.own)) {
				s.own = c
			}
		}
		if s.Inferred && s.own != nil && s.own.claim >= likely {
			s.PrimaryKey = []int{s.own.place}
		}
	}
	for _, s := range all {
		s.findForeignKeys(all)
	}
	for _, s := range all {
		if s.Inferred {
			s.findUniqueColumns(all)
			s.findCompositeKeys()
		}
	}
	for _, s := range all {
		s.findCompositeForeignKeys(all)
	}
}

// outranks reports whether c is a better key of its table than an earlier column.
func (c *column) outranks(earlier *column) bool {
	return c.claim > earlier.claim || c.claim == earlier.claim && c.name.words == "id"
}

// addKey makes some columns the primary key, if there is none and they have no blank, or else a unique key.
func (s *sheet) addKey(columns ...*column) {
	var places []int
	primary := len(s.PrimaryKey) == 0 && s.Inferred
	for _, c := range columns {
		places, primary = append(places, c.place), primary && c.filled == s.rows.Len
	}
	switch {
	case slices.ContainsFunc(s.Keys(), func(key []int) bool { return slices.Equal(key, places) }):
	case primary:
		s.PrimaryKey = places
	default:
		s.Unique = append(s.Unique, places)
	}
}

// foreignKey returns the one that is just this column, or nil.
func (c *column) foreignKey() *database.ForeignKey {
	for k := range c.of.ForeignKeys {
		if key := &c.of.ForeignKeys[k]; slices.Equal(key.Columns, []int{c.place}) {
			return key
		}
	}
	return nil
}

func (c *column) refers() bool { return c.of.Refers(c.place) }
