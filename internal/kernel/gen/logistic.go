package main

func (g *generator) within(x vector, least, most string) vector {
	return g.atMost(g.atLeast(x, g.number(least)), g.number(most))
}

func (g *generator) zeroBelow(x vector, least string) vector {
	return g.zeroWhereBelow(x, g.number(least))(x)
}

func (g *generator) logisticMass() {
	g.hold("1")
	one := g.number("1")
	mass, means, logScales, from, width := g.slice("mass"), g.slice("means"), g.slice("logScales"), g.slice("from"), g.slice("width")
	sigmoidOfMinus := func(sign string, x vector) vector {
		r, q, power := g.splitExp(sign, g.copies(len(x), x))
		return g.div(one, g.mulAdd(g.mulAdd(q, r, one), power, one))
	}
	g.cover(g.length("mass"), func(s span) {
		r, q, power := g.splitExp("-", g.within(s.load(logScales), "LeastLogScale", "MostLogScale"))
		inverse := g.mul(g.mulAdd(q, r, one), power)
		a, w := g.mul(g.sub(s.load(from), s.peek(means)), inverse), g.mul(inverse, s.peek(width))
		b := g.within(g.add(a, w), "-logisticLimit", "logisticLimit")
		a, w = g.within(a, "-logisticLimit", "logisticLimit"), g.within(w, "leastWidth", "logisticLimit")
		aboveA, belowB := sigmoidOfMinus("", a), sigmoidOfMinus("-", b)
		s.store(means, g.mul(inverse, g.sub(belowB, aboveA)))
		byScale := g.sub(g.mul(a, g.sub(one, aboveA)), g.mul(b, g.sub(one, belowB)))
		tails := g.zeroBelow(g.mul(aboveA, belowB), "leastTails")
		r, q, power = g.splitExp("-", g.copies(len(w), w))
		inside := g.sub(g.number("0"), g.mulAdd(g.mul(r, q), power, g.sub(power, one)))
		s.store(mass, g.zeroBelow(g.mul(tails, inside), "leastMass"))
		byScale = g.sub(byScale, g.div(g.mul(w, g.sub(one, inside)), inside))
		// Where the scale is out of its range, one of the derivative's bounds becomes 0.
		scale, bound := s.load(logScales), func(number string) vector { return g.copies(s.vectors, g.number(number)) }
		byScale = g.atLeast(byScale, g.zeroWhereBelow(scale, g.number("LeastLogScale"))(bound("-1e30")))
		byScale = g.atMost(byScale, g.zeroWhereBelow(bound("MostLogScale"), scale)(bound("1e30")))
		s.store(logScales, g.add(byScale, g.number("0")))
	}, g.unroll(12))
}
