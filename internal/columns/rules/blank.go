package rules

import (
	"errors"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A blank rule says that another cell decides whether a cell is blank.
type blank struct {
	By     classes `json:"by"`
	Column int     `json:"column"`
	// The cell is blank if the other is of a class in Empty, and has a value if it is of one in Full.
	Empty []int `json:"empty,omitempty"`
	Full  []int `json:"full,omitempty"`

	name        string
	empty, full bitset
}

func (b *blank) bind(columns []table.Column) error {
	if err := errors.Join(checkColumns(columns, isAny, b.names()...), b.By.bind(columns)); err != nil {
		return err
	}
	if !b.By.hasAll(b.Empty) || !b.By.hasAll(b.Full) {
		return errors.New("it has a class that its column lacks")
	}
	b.name, b.empty, b.full = spellName(columns[b.Column].Name), newBitset(b.By.count()), newBitset(b.By.count())
	for _, class := range b.Empty {
		b.empty.add(class)
	}
	for _, class := range b.Full {
		b.full.add(class)
	}
	return nil
}

func (b *blank) names() []int         { return []int{b.By.Column, b.Column} }
func (b *blank) precedence() [][2]int { return [][2]int{{b.By.Column, b.Column}} }

func (b *blank) sentence() string {
	switch {
	case len(b.Empty) == 0:
		return b.name + " has a value when " + b.By.spell(b.Full)
	case len(b.Full) == 0:
		return b.name + " is blank when " + b.By.spell(b.Empty)
	case len(b.Empty)+len(b.Full) == b.By.count():
		return b.name + " is blank exactly when " + b.By.spell(b.Empty)
	}
	return b.name + " is blank when " + b.By.spell(b.Empty) + ", and has a value when " + b.By.spell(b.Full)
}

func (b *blank) judge(row []float64) verdict {
	class := b.By.of(row[b.By.Column])
	if !b.empty.has(class) && !b.full.has(class) {
		return moot
	}
	return keptIf(b.empty.has(class) == isBlank(row[b.Column]))
}

func (b *blank) narrow(r *Row) bool {
	d, by := &r.domains[b.Column], &r.domains[b.By.Column]
	if by.isFixed() {
		class := b.By.of(by.cell())
		return (!b.empty.has(class) || r.makeBlank(b.Column)) && (!b.full.has(class) || r.makeFilled(b.Column))
	}
	stays := func(class int) bool { return !b.By.forbid(r, class) }
	if !d.Blank && slices.ContainsFunc(b.Empty, stays) || !d.Filled && slices.ContainsFunc(b.Full, stays) {
		return false
	}
	mayBeBlank, mayBeFilled := false, false
	for class := 0; class < b.By.count() && (!mayBeBlank || !mayBeFilled); class++ {
		if b.By.possible(r, class) {
			mayBeBlank, mayBeFilled = mayBeBlank || !b.full.has(class), mayBeFilled || !b.empty.has(class)
		}
	}
	return (mayBeBlank || r.makeFilled(b.Column)) && (mayBeFilled || r.makeBlank(b.Column))
}

func (b *blank) oppose(r *Row) bool {
	for class := range b.By.count() {
		if !b.empty.has(class) && !b.full.has(class) && !b.By.forbid(r, class) {
			return false
		}
	}
	reverse := blank{By: b.By, Column: b.Column, Empty: b.Full, Full: b.Empty, empty: b.full, full: b.empty}
	return reverse.narrow(r)
}
