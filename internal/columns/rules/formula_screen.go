package rules

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// A probe compares pairs of rows. If a column is a constant times a product of factors, its
// ratio between two rows is the product of theirs, whatever the constant.
const (
	probePairs = 16
	// A candidate fails at this many misses. With 5% of rows astray, a true one does so in under 2% of tables.
	probeMisses = 5
)

// A guess is a sum of terms whose coefficients are roughly known.
type guess struct {
	result       int
	terms        []expression
	coefficients []float64 // of the terms, or of all but the last, which is then estimated
}

func (g *guess) columns() []int {
	return distinct(append(slices.Concat(g.terms...).columns(), g.result))
}

// form returns a key that guesses share if they differ only in their coefficients.
func (g *guess) form() string {
	key := binary.AppendUvarint(nil, uint64(g.result))
	for _, term := range g.terms {
		for _, n := range term {
			key = binary.AppendUvarint(binary.AppendUvarint(append(key, byte(n.Op)), uint64(n.Column)), math.Float64bits(n.Value))
		}
		key = append(key, ',')
	}
	return string(key)
}

// A reading is a quantity in the rows of a probe, and how far rounding may have moved it.
type reading struct{ value, margin [2 * probePairs]float64 }

// A ratio is a quantity in the first row of each pair over that in the second, with its
// relative error. It is NaN where a cell is blank.
type ratio struct{ value, error [probePairs]float64 }

func (r *reading) ratio() (q ratio) {
	for k := range probePairs {
		x, y := r.value[k], r.value[k+probePairs]
		if x != 0 && y != 0 {
			q.value[k], q.error[k] = x/y, r.margin[k]/math.Abs(x)+r.margin[k+probePairs]/math.Abs(y)
		}
	}
	return q
}

// plus returns r + sign × other.
func (r *reading) plus(sign float64, other *reading) (sum reading) {
	for k := range r.value {
		sum.value[k], sum.margin[k] = r.value[k]+float64(sign*other.value[k]), r.margin[k]+other.margin[k]
	}
	return sum
}

func (q *ratio) times(other *ratio) (p ratio) {
	for k := range probePairs {
		p.value[k], p.error[k] = float64(q.value[k]*other.value[k]), q.error[k]+other.error[k]
	}
	return p
}

// A factor is an expression by which a term is multiplied, or divided.
type factor struct {
	of      expression
	ratio   ratio
	columns [2]int // that it names; the same twice if it names one
}

// fits reports whether q is the ratio r times a factor's, in nearly all pairs.
func (q *ratio) fits(r, f *ratio) bool {
	hits, misses := 0, 0
	for k := range probePairs {
		product := float64(r.value[k] * f.value[k])
		switch off := math.Abs(product - q.value[k]); {
		case isBlank(off):
		case off <= min(0.5, 1.2*(q.error[k]+r.error[k]+f.error[k]))*math.Abs(q.value[k]):
			hits++
		case misses == probeMisses-1:
			return false
		default:
			misses++
		}
	}
	return hits >= 2 && hits > 2*misses
}

// A probe looks for the formulas of one column.
type probe struct {
	*finder
	result  int
	rows    [2 * probePairs]int // of the sample; −1 where it has too few
	own     reading
	guesses []guess
}

// newProbe pairs low values of a column with high ones, from the first of some rows of the sample.
// It returns nil if the column has too few.
func (f *finder) newProbe(result int, order []int) *probe {
	cells := f.sample[result]
	var rows []int
	seen, all := make(map[float64]int), rangeOf(cells)
	for k := 0; k < len(order) && len(rows) < 2*probePairs; k++ {
		v, most := cells[order[k]], 4
		if v == all.lo || v == all.hi { // which may be a floor or a cap
			most = 1
		}
		if v != 0 && !isBlank(v) && seen[v] < most {
			rows = append(rows, order[k])
			seen[v]++
		}
	}
	if len(seen) < 3 {
		return nil
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(cells[a], cells[b]) })
	p, half := &probe{finder: f, result: result}, len(rows)/2
	for k := range probePairs {
		p.rows[k], p.rows[k+probePairs] = -1, -1
		if k < half {
			p.rows[k], p.rows[k+probePairs] = rows[k], rows[k+half]
		}
	}
	p.own = p.read(result, true)
	// A result that is rounded down may be a whole step off. One with a few coarse values
	// must be exact, or nearly anything would fit it.
	spread := cells[rows[len(rows)*7/8]] - cells[rows[len(rows)/8]]
	for k, margin := range p.own.margin {
		p.own.margin[k] = 2 * margin
		if 12*margin > spread {
			p.own.margin[k] = noise * spread
		}
	}
	return p
}

func (p *probe) read(column int, rounded bool) (r reading) {
	margin, share := uncertainty(&p.columns[column])
	for k, row := range p.rows {
		r.value[k] = math.NaN()
		if row >= 0 {
			r.value[k] = p.sample[column][row]
		}
		r.margin[k] = float64(noise * math.Abs(r.value[k]))
		if rounded {
			r.margin[k] += margin + float64(share*math.Abs(r.value[k]))
		}
	}
	return r
}

// tryLine guesses that the result is a line in one column. Its slope is then the same for each pair.
func (p *probe) tryLine(column int, x *reading) {
	var slopes, errors [probePairs]float64
	for k := range probePairs {
		rise, run := p.own.value[k+probePairs]-p.own.value[k], x.value[k+probePairs]-x.value[k]
		slopes[k] = rise / run
		errors[k] = (p.own.margin[k]+p.own.margin[k+probePairs])/math.Abs(rise) + (x.margin[k]+x.margin[k+probePairs])/math.Abs(run)
	}
	var q, one ratio
	for k := range probePairs {
		next := k ^ 1
		q.value[k], q.error[k], one.value[k] = slopes[k]/slopes[next], errors[k]+errors[next], 1
	}
	if q.fits(&one, &one) {
		p.guesses = append(p.guesses, guess{p.result, []expression{cell(column)}, []float64{median(slopes[:])}})
	}
}
