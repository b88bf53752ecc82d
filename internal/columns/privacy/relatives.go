package privacy

import (
	"slices"
)

// Relatives are subjects in another table, such as the customers of an order's lines.
type Relatives struct {
	Table string
	Of    []int32 // the subject of each row, or −1 if it has none
	Only  []int   // if not nil, the only columns that are about them
}

// addRelatives adds a kind of subject for each related table.
func (t *Table) addRelatives(relatives []Relatives) {
	for _, r := range relatives {
		p := partitionBy(len(r.Of), func(i int) uint64 { return uint64(r.Of[i]) }).apart(func(i int) bool { return r.Of[i] < 0 })
		k := &kind{partition: p, table: r.Table, keyed: true, need: t.MinSubjects, only: r.Only}
		for _, row := range p.first {
			if r.Of[row] >= 0 {
				k.named++
			}
		}
		t.kinds = append(t.kinds, k)
	}
}

// A Recurrence is a kind of subject that has several rows.
type Recurrence struct {
	Of       []int32 // the subject of each row, numbered as they come
	Count    int
	Columns  []int // that tell one from another
	Keyed    bool  // each of those is a key, and not one trait among several
	People   bool  // they are known to name people
	Handlers bool  // who only work on the rows, as clerks do
	Traits   []int // of handlers: the other columns that are about them
}

// Recurrences lists the subjects whom whole rows are about, the most numerous first, and then those who handle the rows.
func (t *Table) Recurrences() []Recurrence {
	var all []Recurrence
	for _, k := range t.kinds {
		if k.only == nil {
			people := !k.keyed || slices.ContainsFunc(k.columns, func(j int) bool { return t.columns[j].isPersonalKey() })
			all = append(all, Recurrence{Of: k.of, Count: k.classes(), Columns: k.columns, Keyed: k.keyed, People: people})
		}
	}
	for _, k := range t.handlers {
		all = append(all, Recurrence{Of: k.of, Count: k.classes(), Columns: k.columns, Keyed: true, Handlers: true, Traits: k.only})
	}
	return all
}
