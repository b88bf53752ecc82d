package main

func (g *generator) wave() {
	sin, cos, x := g.slice("sin"), g.slice("cos"), g.slice("x")
	frequency, height := g.spread(g.Param("frequency")), g.spread(g.Param("height"))
	g.hold("-turnLimit", "turnLimit", "wholeRounder")
	g.cover(g.length("x"), func(s span) {
		turns := g.atMost(g.atLeast(g.mul(frequency, s.peek(x)), g.number("-turnLimit")), g.number("turnLimit"))
		t := g.sub(turns, g.sub(g.add(turns, g.number("wholeRounder")), g.number("wholeRounder")))
		t = g.add(t, t)
		tt := g.mul(t, t)
		halfSin, halfCos := g.mul(t, g.horner(tt, "sinSeries")), g.horner(tt, "cosSeries")
		s.store(sin, g.mul(g.mul(g.add(halfSin, halfSin), halfCos), height))
		s.store(cos, g.mul(g.mul(g.sub(halfCos, halfSin), g.add(halfCos, halfSin)), height))
	}, g.unroll(5))
}
