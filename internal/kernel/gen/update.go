package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (g *generator) addSlices() { g.pairwise(g.add) }
func (g *generator) mulSlices() { g.pairwise(g.mul) }

func (g *generator) pairwise(f func(a, b vector) vector) {
	dst, x, y := g.slice("dst"), g.slice("x"), g.slice("y")
	g.cover(g.length("dst"), func(s span) { s.store(dst, f(s.load(x), s.peek(y))) }, g.unroll(1))
}

// combine has a loop for each number of terms, of which one runs.
func (g *generator) combine() {
	const termSize, xOffset = 32, 8 // the layout of a Term
	dst, n, terms, count := g.slice("dst"), g.length("dst"), g.slice("terms"), g.length("terms")
	for most := g.integer("maxTerms"); most > 0; most-- {
		g.consume(count, most, func() {
			var a []vector
			var x []reg.Register
			for i := range most {
				term := operand.Mem{Base: terms, Disp: i * termSize}
				a = append(a, g.broadcast(term))
				x = append(x, g.variable(term.Offset(xOffset)))
			}
			g.cover(n, func(s span) {
				sum := g.mul(a[0], s.peek(x[0]))
				for i := 1; i < most; i++ {
					g.addMul(sum, a[i], s.peek(x[i]))
				}
				s.store(dst, sum)
			}, g.unroll(1))
		})
	}
}

// allFinite keeps the largest magnitude, as an integer.
func (g *generator) allFinite() {
	x, magnitude, largest := g.slice("x"), g.word("1<<31 - 1"), g.word("0")
	g.cover(g.length("x"), func(s span) {
		for _, r := range g.and(magnitude, s.peek(x)) {
			g.update(g.VPMAXSD, largest, vector{r})
		}
	}, g.unroll(1))
	// Adding one to an exponent of all ones carries into the sign.
	carried, signs, finite := g.binary(g.VPADDD, largest, g.word("1 << 23"))[0], g.GP32(), g.GP8()
	if g.hasMasks {
		mask := g.K()
		g.VPMOVD2M(carried, mask)
		g.KMOVW(mask, signs)
	} else {
		g.VMOVMSKPS(carried, signs)
	}
	g.TESTL(signs, signs)
	g.SETEQ(finite)
	g.Store(finite, g.Return("finite"))
}

func (g *generator) adam() {
	factors := g.Dereference(g.Param("f"))
	f := func(name string) vector { return g.spread(factors.Field(name)) }
	weights, averages, first, second, gradients := g.slice("w"), g.slice("average"), g.slice("m"), g.slice("v"), g.slice("g")
	g.cover(g.length("w"), func(s span) {
		gradient := s.load(gradients)
		m := g.addMul(g.mul(f("keep1"), s.peek(first)), f("take1"), gradient)
		m = g.zeroWhereBelow(g.and(m, g.word("1<<31 - 1")), g.number("momentFloor"))(m)
		s.store(first, m)
		v := g.addMul(g.mul(f("keep2"), s.peek(second)), g.mul(f("take2"), gradient), gradient)
		v = g.atLeast(v, g.number("momentFloor"))
		s.store(second, v)
		step := g.div(m, g.add(g.unary(g.VSQRTPS, v), f("epsilon")))
		w := g.addMul(g.mul(f("shrink"), s.peek(weights)), f("rate"), step)
		s.store(weights, w)
		average := s.load(averages)
		s.store(averages, g.addMul(average, f("averaging"), g.sub(w, average)))
	}, 2)
}
