package rules

import (
	"math"
	"slices"
)

// An input is a column that a formula may use, as a probe reads it.
type input struct {
	column  int
	reading reading
	factor  // the column itself
	inverse ratio
	shares  []factor // 1 − x and the like, if it may be a share or a percentage
}

var unitRatio = func() (one ratio) {
	for k := range one.value {
		one.value[k] = 1
	}
	return one
}()

func (q *ratio) inverse() (p ratio) {
	for k, v := range q.value {
		if v != 0 {
			p.value[k], p.error[k] = 1/v, q.error[k]
		}
	}
	return p
}

func (p *probe) input(column int, rounded bool) input {
	x := input{column: column, reading: p.read(column, rounded)}
	x.factor = factor{cell(column), x.reading.ratio(), [2]int{column, column}}
	x.inverse = x.ratio.inverse()
	whole := 1.0
	for _, v := range x.reading.value {
		if v < 0 || v > 100 {
			return x
		}
		if v > 1 {
			whole = 100
		}
	}
	var base reading
	for k := range base.value {
		base.value[k] = whole
	}
	for _, op := range []operation{'-', '+'} {
		share := base.plus(op.sign(), &x.reading)
		x.shares = append(x.shares, factor{number(whole).with(op, cell(column)), share.ratio(), x.columns})
	}
	return x
}

func (o operation) sign() float64 {
	if o == '-' {
		return -1
	}
	return 1
}

func (p *probe) propose(term expression) {
	p.guesses = append(p.guesses, guess{result: p.result, terms: []expression{term}})
}

// tryPairs guesses formulas of one or two columns: a × b, a / b, a / b², a × (1 − b), a ± b and their kin.
func (p *probe) tryPairs(inputs []input) {
	own := p.own.ratio()
	for i := range inputs {
		a := &inputs[i]
		if isDate(&p.columns[a.column]) {
			p.tryDifferences(&own, a, inputs[:i])
			continue
		}
		if own.fits(&unitRatio, &a.inverse) {
			p.propose(number(1).with('/', a.of))
		}
		p.tryDifferences(&own, a, inputs[:i])
		square := a.ratio.times(&a.ratio)
		inverseSquare := square.inverse()
		for k := range inputs {
			b := &inputs[k]
			if isDate(&p.columns[b.column]) {
				continue
			}
			if k <= i && own.fits(&b.ratio, &a.ratio) {
				p.propose(b.of.with('*', a.of))
			}
			if k == i {
				continue
			}
			if own.fits(&b.ratio, &a.inverse) {
				p.propose(b.of.with('/', a.of))
			}
			if own.fits(&b.ratio, &square) {
				p.propose(b.of.with('*', a.of).with('*', a.of))
			}
			if own.fits(&b.ratio, &inverseSquare) {
				p.propose(b.of.with('/', a.of.with('*', a.of)))
			}
			for s := range a.shares {
				if own.fits(&b.ratio, &a.shares[s].ratio) {
					p.propose(b.of.with('*', a.shares[s].of))
				}
			}
		}
	}
}

// tryDifferences guesses multiples of a ± b, such as the days between two dates.
func (p *probe) tryDifferences(own *ratio, a *input, others []input) {
	for k := range others {
		for _, op := range p.joins(a, &others[k]) {
			if q := sumRatio(&others[k], op, a); own.fits(&unitRatio, &q) {
				p.propose(p.sumOf(&others[k], op, a))
			}
		}
	}
}

var signs = []operation{'-', '+'}

// joins returns the ways in which two columns can be added up.
func (p *probe) joins(a, b *input) []operation {
	switch x, y := isDate(&p.columns[a.column]), isDate(&p.columns[b.column]); {
	case x != y:
		return nil
	case x:
		return signs[:1]
	}
	return signs
}

func sumRatio(a *input, op operation, b *input) ratio {
	sum := a.reading.plus(op.sign(), &b.reading)
	return sum.ratio()
}

// sumOf returns a op b, but turns a difference so that it mostly has the result's sign.
func (p *probe) sumOf(a *input, op operation, b *input) expression {
	agree := 0.0
	for k, v := range p.own.value {
		if x := v * (a.reading.value[k] - b.reading.value[k]); x != 0 && !isBlank(x) {
			agree += math.Copysign(1, x)
		}
	}
	if op == '-' && agree < 0 {
		a, b = b, a
	}
	return a.of.with(op, b.of)
}

// tryOffsets guesses that the result is one column and a multiple of another, or of a product.
func (p *probe) tryOffsets(inputs []input, products bool) {
	for i := range inputs {
		c := &inputs[i]
		if isDate(&p.columns[c.column]) != isDate(&p.columns[p.result]) {
			continue
		}
		for _, sign := range []float64{1, -1} {
			rest := p.own.plus(-sign, &c.reading)
			own := rest.ratio()
			propose := func(term expression) {
				p.guesses = append(p.guesses, guess{p.result, []expression{c.of, term}, []float64{sign}})
			}
			for k := range inputs {
				a := &inputs[k]
				if k == i || isDate(&p.columns[a.column]) {
					continue
				}
				if !products && own.fits(&unitRatio, &a.ratio) {
					propose(a.of)
				}
				for m := 0; products && m < k; m++ {
					if b := &inputs[m]; m != i && !isDate(&p.columns[b.column]) && own.fits(&b.ratio, &a.ratio) {
						propose(b.of.with('*', a.of))
					}
				}
			}
		}
	}
}

// tryTriples guesses a × b × c, a × b / c, a × b × (1 − c), and a column times or over a sum.
func (p *probe) tryTriples(inputs []input) {
	own := p.own.ratio()
	numbers := slices.DeleteFunc(slices.Clone(inputs), func(x input) bool { return isDate(&p.columns[x.column]) })
	for i := range inputs {
		for k := range i {
			a, b := &inputs[k], &inputs[i]
			for _, op := range p.joins(a, b) {
				p.tryWithSum(&own, a, op, b, numbers)
			}
			if len(p.joins(a, b)) == len(signs) {
				p.tryWithProduct(&own, a, b, numbers)
			}
		}
	}
}

func (p *probe) tryWithSum(own *ratio, a *input, op operation, b *input, others []input) {
	sum := sumRatio(a, op, b)
	inverse := sum.inverse()
	for k := range others {
		c := &others[k]
		if own.fits(&sum, &c.ratio) {
			p.propose(c.of.with('*', p.sumOf(a, op, b)))
		}
		if own.fits(&sum, &c.inverse) {
			p.propose(p.sumOf(a, op, b).with('/', c.of))
		}
		if own.fits(&inverse, &c.ratio) {
			p.propose(c.of.with('/', p.sumOf(a, op, b)))
		}
	}
}

func (p *probe) tryWithProduct(own *ratio, a, b *input, others []input) {
	product := a.ratio.times(&b.ratio)
	for k := range others {
		c := &others[k]
		if c.column == a.column || c.column == b.column {
			continue
		}
		if c.column > b.column && own.fits(&product, &c.ratio) {
			p.propose(a.of.with('*', b.of).with('*', c.of))
		}
		if own.fits(&product, &c.inverse) {
			p.propose(a.of.with('*', b.of).with('/', c.of))
		}
		for s := range c.shares {
			if own.fits(&product, &c.shares[s].ratio) {
				p.propose(a.of.with('*', b.of).with('*', c.shares[s].of))
			}
		}
	}
}
