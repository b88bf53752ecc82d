package rules

import (
	"errors"
	"fmt"
	"math"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// An order says that one number or date does not exceed another.
type order struct {
	Low  int `json:"low"`
	High int `json:"high"`
	// Strict says that the two are never equal.
	Strict bool `json:"strict,omitempty"`
	// Least and Most bound High − Low, where they are not 0.
	Least float64 `json:"least,omitempty"`
	Most  float64 `json:"most,omitempty"`

	low, high *table.Column
	gap       span // the bounds on High − Low, with room for the error of a subtraction
}

func (o *order) bind(columns []table.Column) error {
	if err := checkColumns(columns, isQuantity, o.Low, o.High); err != nil {
		return err
	}
	o.low, o.high = &columns[o.Low], &columns[o.High]
	if isDate(o.low) != isDate(o.high) {
		return fmt.Errorf("only one of %q and %q holds dates", o.low.Name, o.high.Name)
	}
	if o.Least < 0 || o.Most != 0 && o.Most < o.Least {
		return errors.New("its gap is out of range")
	}
	room := min(o.low.Step(), o.high.Step()) / 4
	o.gap = span{0, math.Inf(1)}
	if o.Least > 0 {
		o.gap.lo = o.Least - room
	}
	if o.Most > 0 {
		o.gap.hi = o.Most + room
	}
	return nil
}

func (o *order) names() []int { return []int{o.Low, o.High} }

func (o *order) precedence() [][2]int {
	if !isDate(o.low) {
		return nil
	}
	return [][2]int{{o.Low, o.High}}
}

func (o *order) sentence() string {
	low, high := spellName(o.low.Name), spellName(o.high.Name)
	amount, beyond := spellNumber, "above"
	if isDate(o.low) {
		amount, beyond = spellDuration, "after"
	}
	switch {
	case o.Most > 0:
		return fmt.Sprintf("%s is %s %s %s", high, spellRange(amount(o.Least), amount(o.Most)), beyond, low)
	case o.Least > 0:
		return fmt.Sprintf("%s is at least %s %s %s", high, amount(o.Least), beyond, low)
	case o.Strict:
		return low + " < " + high
	}
	return low + " <= " + high
}

func (o *order) judge(row []float64) verdict {
	gap := row[o.High] - row[o.Low]
	if isBlank(gap) {
		return moot
	}
	return keptIf(o.gap.has(gap) && (gap > 0 || !o.Strict))
}

func (o *order) narrow(r *Row) bool {
	low, high := &r.domains[o.Low], &r.domains[o.High]
	least, most := low.Lo+o.gap.lo, high.Hi-o.gap.lo
	if o.Strict {
		least, most = max(least, math.Nextafter(low.Lo, math.Inf(1))), min(most, math.Nextafter(high.Hi, math.Inf(-1)))
	}
	return r.clip(o.High, least, low.Hi+o.gap.hi) && r.clip(o.Low, high.Lo-o.gap.hi, most)
}

func (o *order) oppose(r *Row) bool {
	reverse := order{Low: o.High, High: o.Low, Strict: !o.Strict, gap: o.gap}
	return reverse.narrow(r)
}
