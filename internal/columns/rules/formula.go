package rules

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// A formula says that a column equals an expression of others, to the rounding, or
// that it lies on one side of it.
type formula struct {
	Result int        `json:"result"`
	Of     expression `json:"of"`
	Fit    fit        `json:"fit"`
	// Rounded are the columns that were rounded after the result was computed. The
	// result may then be any value that their true values could give.
	Rounded []int `json:"rounded,omitempty"`
	// Zero says that the result is 0 where the expression divides by 0. Otherwise it is free there.
	Zero bool `json:"zero,omitempty"`

	columns []table.Column
	result  *table.Column
	inputs  []int
	step    float64 // of the result
	band    span    // bounds the result less the expression
	share   float64 // of its size, by which a rounded result may be off
}

// A fit says how a formula's result relates to its expression.
type fit string

const (
	nearest  fit = "nearest"   // rounded, with a tie going either way
	halfEven fit = "half-even" // rounded as a float64 is
	halfUp   fit = "half-up"   // rounded, with a tie going away from 0
	floor    fit = "floor"
	ceiling  fit = "ceiling"
	atLeast  fit = ">="
	atMost   fit = "<="
	over     fit = ">"
	under    fit = "<"
)

func (f fit) isEquality() bool { return f != atLeast && f != atMost && f != over && f != under }

const (
	// noise is the error of float64 arithmetic, and of printing 15 digits, as a share of a value.
	noise = 1e-13
	// singlePrecision is the error of a float32, which an unrounded column may have been.
	singlePrecision = 1.2e-7
)

// uncertainty returns how far a rounded cell may be from its true value: a margin, and a share of its size.
func uncertainty(c *table.Column) (margin, share float64) {
	if c.Step() < 1e-6 {
		share = singlePrecision
	}
	return c.Step() / 2, share
}

func (f *formula) bind(columns []table.Column) error {
	if err := f.Of.link(); err != nil {
		return err
	}
	f.columns, f.inputs = columns, f.Of.columns()
	if err := checkColumns(columns, isQuantity, f.names()...); err != nil {
		return err
	}
	f.result = &columns[f.Result]
	f.step, f.share = f.result.Step(), 0
	if len(f.Rounded) > 0 {
		_, f.share = uncertainty(f.result)
	}
	for k := range f.Of {
		n := &f.Of[k]
		n.margin, n.share = 0, 0
		if n.Op == cellOf && slices.Contains(f.Rounded, n.Column) {
			n.margin, n.share = uncertainty(&columns[n.Column])
		}
	}
	switch f.Fit {
	case nearest, halfEven, halfUp:
		f.band = span{-f.step / 2, f.step / 2}
	case floor:
		f.band = span{-f.step, 0}
	case ceiling:
		f.band = span{0, f.step}
	case atLeast, over:
		f.band = span{0, math.Inf(1)}
	case atMost, under:
		f.band = span{math.Inf(-1), 0}
	default:
		return errors.New("a formula has an unknown rounding")
	}
	return nil
}

func (f *formula) names() []int { return append(slices.Clone(f.inputs), f.Result) }

// precedence also draws whole inputs before the others. Where the result is given, the
// last input must then hit one value, which a fine column has far more often.
func (f *formula) precedence() [][2]int {
	pairs := before(f.inputs, f.Result)
	for _, coarse := range f.inputs {
		for _, fine := range f.inputs {
			if f.Fit.isEquality() && f.columns[coarse].Kind == table.Integer && f.columns[fine].Step() < 1 {
				pairs = append(pairs, [2]int{coarse, fine})
			}
		}
	}
	return pairs
}

func (f *formula) sentence() string {
	relation, note := "=", ""
	switch {
	case !f.Fit.isEquality():
		relation = string(f.Fit)
	case f.Fit == floor:
		note = ", rounded down"
	case f.Fit == ceiling:
		note = ", rounded up"
	case len(f.Rounded) > 0:
		note = ", to the rounding"
	}
	if !f.Of.isSum() && slices.ContainsFunc(f.inputs, func(j int) bool { return isDate(&f.columns[j]) }) {
		note += ", with dates in seconds"
	}
	return spellName(f.result.Name) + " " + relation + " " + f.Of.spell(f.columns) + note
}

// room returns the error of arithmetic on values of some size.
func (f *formula) room(size float64) float64 {
	if room := float64(noise * size); f.step == 0 || room < f.step/64 {
		return room
	}
	return max(f.step/64, float64(noise/100*size))
}

// allowed returns the results that suit a row's inputs, which are not blank.
func (f *formula) allowed(row []float64) span {
	v, size := f.Of.value(row)
	room := f.room(size)
	switch {
	case isBlank(v) && f.Zero:
		return span{}
	case isBlank(v):
		return everything
	case len(f.Rounded) > 0:
		return f.Of.bounds(row).plus(f.band).widen(room, f.share)
	}
	switch f.Fit {
	case halfEven:
		v = f.result.Round(v)
	case halfUp:
		v = f.result.Round(v + math.Copysign(room, v))
	case floor:
		v = roundDown(f.result, v+room)
	case ceiling:
		v = roundUp(f.result, v-room)
	case over, under:
		return span{v, v}.plus(f.band).widen(-room-math.SmallestNonzeroFloat64, 0)
	default:
		return span{v, v}.plus(f.band).widen(room, 0)
	}
	return span{v, v}
}

func (f *formula) judge(row []float64) verdict {
	if isBlank(row[f.Result]) || slices.ContainsFunc(f.inputs, func(j int) bool { return isBlank(row[j]) }) {
		return moot
	}
	allowed := f.allowed(row)
	if allowed == everything {
		return moot
	}
	return keptIf(allowed.has(row[f.Result]))
}

func (f *formula) decide(row []float64) float64 {
	v, _ := f.Of.value(row)
	if allowed := f.allowed(row); allowed.lo == allowed.hi {
		return allowed.lo
	}
	return f.result.Round(v)
}
