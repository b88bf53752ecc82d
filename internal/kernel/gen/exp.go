package main

import "github.com/mmcloughlin/avo/reg"

// splitExp splits x, or −x if sign is "-". It uses x up.
func (g *generator) splitExp(sign string, x vector) (r, q, power vector) {
	rounder, reduce := g.number("rounder"), g.VFMADD231PS
	if sign == "-" {
		reduce = g.VFMSUB231PS
	}
	t := g.addMul(g.copies(len(x), rounder), x, g.number(sign+"log2E"))
	n, ln2 := g.sub(t, rounder), g.number("-ln2")
	for i := range x {
		reduce(ln2[0], n[i], x[i])
	}
	return x, g.horner(x, "expSeries"), g.shift(g.VPSLLD, t, 23)
}

func (g *generator) expAbove(x vector, floor string) vector {
	cut := g.zeroWhereBelow(x, g.number(floor))
	r, q, power := g.splitExp("", x)
	return cut(g.mul(g.mulAdd(q, r, g.number("1")), power))
}

func (g *generator) exp() {
	g.hold("expCeiling", "expFloor", "rounder", "log2E", "-ln2", "1")
	g.elementwise("x", 4, func(x vector) vector {
		return g.expAbove(g.atMost(x, g.number("expCeiling")), "expFloor")
	})
}

func (g *generator) minusTwoLog(x vector) vector {
	u := g.binary(g.VPSUBD, x, g.word("sqrtHalfBits"))
	f := g.sub(g.binary(g.VPADDD, g.and(u, g.word("1<<23 - 1")), g.word("sqrtHalfBits")), g.number("1"))
	sum := g.mul(f, g.horner(f, "logSeries"))
	return g.addMul(sum, g.unary(g.VCVTDQ2PS, g.shift(g.VPSRAD, u, 23)), g.number("-2 * ln2"))
}

// log adds x − x, which carries a NaN through.
func (g *generator) log() {
	g.elementwise("x", 6, func(x vector) vector {
		return g.mulAdd(g.minusTwoLog(x), g.number("-0.5"), g.sub(x, x))
	})
}

func (g *generator) inverseRoot() {
	g.hold("1")
	g.elementwise("x", 2, func(x vector) vector { return g.div(g.number("1"), g.unary(g.VSQRTPS, x)) })
}

var siluNumbers = []string{"-siluLimit", "siluLimit", "rounder", "-log2E", "-ln2", "1"}

func (g *generator) siluParts(v vector) (x, d vector) {
	x = g.atLeast(v, g.number("-siluLimit"))
	r, q, power := g.splitExp("-", g.atMost(x, g.number("siluLimit")))
	one := g.number("1")
	return x, g.mulAdd(g.mulAdd(q, r, one), power, one)
}

func (g *generator) silu() {
	g.hold(siluNumbers...)
	g.elementwise("x", 4, func(x vector) vector { return g.div(g.siluParts(x)) })
}

func (g *generator) siluSlope() {
	g.hold(siluNumbers...)
	dst, slope, src := g.slice("dst"), g.slice("slope"), g.slice("x")
	g.cover(g.length("dst"), func(s span) {
		x, d := g.siluParts(s.load(src))
		y := g.div(x, d)
		s.store(dst, y)
		s.store(slope, g.div(g.add(g.sub(x, y), g.number("1")), d))
	}, g.unroll(4))
}

func (g *generator) tanh() {
	g.hold("-tanhLimit", "tanhLimit", "rounder", "log2E", "-ln2", "1", "2")
	g.elementwise("x", 4, func(x vector) vector {
		r, q, power := g.splitExp("", g.atMost(g.atLeast(g.add(x, x), g.number("-tanhLimit")), g.number("tanhLimit")))
		e := g.mulAdd(g.mul(r, q), power, g.sub(power, g.number("1")))
		return g.div(e, g.add(e, g.number("2")))
	})
}

// softmaxColumns may miss a NaN in the maximum, but never in the sum.
func (g *generator) softmaxColumns() {
	g.hold("rounder", "log2E", "-ln2")
	data, stride := g.slice("data"), g.bytes(g.Param("stride"))
	down := func(body func(row reg.Register)) {
		row := g.variable(data)
		g.repeat(g.scalar(g.Param("rows")), func() {
			body(row)
			g.ADDQ(stride, row)
		})
	}
	g.cover(g.length("first"), func(s span) {
		top := s.load(data)
		down(func(row reg.Register) { g.update(g.VMAXPS, top, s.peek(row)) })
		sum := g.copies(s.vectors, g.number("0"))
		down(func(row reg.Register) {
			e := g.expAbove(g.sub(s.load(row), top), "softmaxFloor")
			s.store(row, e)
			g.update(g.VADDPS, sum, e)
		})
		share := g.div(g.number("1"), sum)
		down(func(row reg.Register) { s.store(row, g.mul(share, s.peek(row))) })
	}, g.unroll(6))
}
