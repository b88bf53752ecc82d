package onehot

// Height is the value of the coordinate that is on, in a one-hot choice.
const Height = 2

// A Part is a run of a table model's coordinates: a choice, written one-hot, or
// one number, which is standard normal over the training rows.
type Part struct {
	Offset int // of its first coordinate

	// Prior is the share of rows that make each choice. It is nil for a number.
	Prior []float32

	// Gated says that a number counts only where the part before it makes its
	// last choice. Elsewhere it is a normal draw that means nothing.
	Gated bool

	given int // where a row of Given holds its Limit
}

// Parts returns the parts of a row, in order. The caller must not change them.
func (c *Table) Parts() []Part { return c.parts }

// A Limit is what the user has fixed about a part. The zero Limit fixes nothing.
//
// A number lies from From to To if Last is not 0. A choice is one from From up to
// but not including To, or also the last one if Last is not 0.
type Limit struct{ From, To, Last float32 }

const limitSize = 3

// Limit returns what a row of [diffusion.Batch.Given], which may be empty, fixes.
func (p *Part) Limit(given []float32) Limit {
	if len(given) == 0 {
		return Limit{}
	}
	g := given[p.given:][:limitSize]
	return Limit{g[0], g[1], g[2]}
}

func (p *Part) setLimit(given []float32, l Limit) {
	g := given[p.given:][:limitSize]
	g[0], g[1], g[2] = l.From, l.To, l.Last
}

// Allows reports whether a part with n choices may make choice k.
func (l Limit) Allows(k, n int) bool {
	return l == Limit{} || l.From <= float32(k) && float32(k) < l.To || l.Last != 0 && k == n-1
}

// largest returns the allowed choice whose coordinate is largest in the row x.
func (p *Part) largest(x, given []float32) int {
	x = x[p.Offset:][:len(p.Prior)]
	limit, best := p.Limit(given), -1
	for k, v := range x {
		if (best < 0 || v > x[best]) && limit.Allows(k, len(x)) {
			best = k
		}
	}
	return max(best, 0)
}
