package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

// philox keeps each word in the low half of a 64-bit lane, where the processor
// multiplies. So a word takes two registers: one for the even counters, one for the odd.
func (g *generator) philox() {
	state := g.Dereference(g.Param("s"))
	counter := func(i int) vector { return g.spread(state.Field("counter").Index(i)) }
	dst, next := g.slice("dst"), g.binary(g.VPADDD, counter(0), vector{laneNumbers})
	m0, m1 := g.word("philoxMultiplier0"), g.word("philoxMultiplier1")
	size, parts := g.integer("groupSize"), g.integer("groupLanes")/g.lanes
	g.consume(g.length("dst"), size, func() {
		for part := range parts {
			c := [4]vector{append(g.copies(1, next), g.shift(g.VPSRLQ, next, 32)...), counter(1), counter(2), counter(3)}
			k0, k1 := g.spread(state.Field("key").Index(0)), g.spread(state.Field("key").Index(1))
			for range g.integer("philoxRounds") {
				p0 := g.binary(g.VPMULUDQ, c[0], m0)
				p1 := g.binary(g.VPMULUDQ, c[2], m1)
				c = [4]vector{g.xor(g.xor(c[1], k0), g.highHalves(p1)), p1, g.xor(g.xor(c[3], k1), g.highHalves(p0)), p0}
				g.update(g.VPADDD, k0, g.word("philoxIncrement0"))
				g.update(g.VPADDD, k1, g.word("philoxIncrement1"))
			}
			for i, word := range c {
				even := g.shift(g.VPSRLQ, g.shift(g.VPSLLQ, word[:1], 32), 32)
				span{generator: g}.part(i*parts+part, 1).store(dst, g.or(even, g.shift(g.VPSLLQ, word[1:], 32)))
			}
			g.update(g.VPADDD, next, g.word(fmt.Sprint(g.lanes)))
		}
		g.ADDQ(immediate(4*size), dst)
	})
}

// highHalves swaps the halves of each 64-bit lane.
func (g *generator) highHalves(v vector) vector {
	return g.binary(g.VPSHUFD, v, vector{operand.U8(0b10_11_00_01)})
}

func (g *generator) uniform() {
	g.elementwise("words", 2, func(w vector) vector {
		return g.mul(g.unary(g.VCVTDQ2PS, g.or(g.shift(g.VPSRLD, w, 8), g.word("1"))), g.number("0x1p-24"))
	})
}

func (g *generator) boxMuller() {
	dst, words := g.slice("dst"), g.slice("words")
	size := g.integer("groupSize")
	half := size / 2 / g.lanes
	g.consume(g.length("dst"), size, func() {
		first, second := span{generator: g}.part(0, half), span{generator: g}.part(half, half)

		u := g.unary(g.VCVTDQ2PS, g.shift(g.VPSRLD, first.load(words), 1))
		u = g.binary(g.VPSUBD, g.mulAdd(u, g.number("0x1p-31"), g.number("0x1p-32")), g.word("sqrtHalfBits"))
		f := g.sub(g.binary(g.VPADDD, g.and(u, g.word("1<<23 - 1")), g.word("sqrtHalfBits")), g.number("1"))
		square := g.mul(f, g.horner(f, "logSeries"))
		g.addMul(square, g.unary(g.VCVTDQ2PS, g.shift(g.VPSRAD, u, 23)), g.number("-2 * ln2"))
		radius := g.unary(g.VSQRTPS, square)

		// The angle is worked out twice, for want of registers.
		angle := func() vector { return g.mul(g.unary(g.VCVTDQ2PS, second.peek(words)), g.number("0x1p-31")) }
		t := angle()
		tt := g.mul(t, t)
		cos := g.horner(tt, "cosSeries")
		for i := range half {
			lane := first.part(i, 1)
			lane.store(dst, g.mul(radius[i:i+1], g.xor(cos[i:i+1], g.shift(g.VPSLLD, lane.load(words), 31))))
		}
		second.store(dst, g.mul(radius, g.mul(g.horner(tt, "sinSeries"), angle())))
		g.ADDQ(immediate(4*size), dst)
		g.ADDQ(immediate(4*size), words)
	})
}
