package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
)

// philox works on the counters of a group together, one in each lane. Each round
// waits for the last, so the widest registers take several groups at once.
func (g *generator) philox() {
	state := g.Dereference(g.Param("s"))
	counter := func(i int) vector { return g.spread(state.Field("counter").Index(i)) }
	dst, left, next := g.slice("dst"), g.length("dst"), g.binary(g.VPADDD, counter(0), vector{laneNumbers})
	size, vectors := g.integer("groupSize"), g.integer("groupLanes")/g.lanes
	for _, groups := range g.together(4) {
		g.consume(left, groups*size, func() {
			c := [4]vector{nil, counter(1), counter(2), counter(3)}
			for range groups * vectors {
				c[0] = append(c[0], g.copies(1, next)...)
				g.update(g.VPADDD, next, g.word(fmt.Sprint(g.lanes)))
			}
			c = g.philoxRounds(c, g.spread(state.Field("key").Index(0)), g.spread(state.Field("key").Index(1)))
			for group := range groups {
				for i, word := range c {
					span{generator: g}.part(i*vectors, vectors).store(dst, word[group*vectors:])
				}
				g.ADDQ(immediate(4*size), dst)
			}
		})
	}
}

func (g *generator) philoxRounds(c [4]vector, k0, k1 vector) [4]vector {
	for range g.integer("philoxRounds") {
		c[1], c[3] = g.xor(c[1], k0), g.xor(c[3], k1)
		high0, low0 := g.wideProduct(c[0], "philoxMultiplier0")
		c[3] = g.xor(c[3], high0)
		high1, low1 := g.wideProduct(c[2], "philoxMultiplier1")
		c = [4]vector{g.xor(c[1], high1), low1, c[3], low0}
		g.update(g.VPADDD, k0, g.storedWord("philoxIncrement0"))
		g.update(g.VPADDD, k1, g.storedWord("philoxIncrement1"))
	}
	return c
}

// What VSHUFPS picks from two vectors.
const evenLanes, oddLanes operand.U8 = 0b10_00_10_00, 0b11_01_11_01

// wideProduct returns the halves of each word's 64-bit product with a constant.
// The processor multiplies only the even lanes, so each word first moves to one.
func (g *generator) wideProduct(words vector, factor string) (high, low vector) {
	first := g.binary(g.VPMULUDQ, g.binary(g.VPUNPCKLDQ, words, words), g.storedWord(factor))
	second := g.binary(g.VPMULUDQ, g.binary(g.VPUNPCKHDQ, words, words), g.storedWord(factor))
	pick := func(lanes operand.U8) vector {
		return g.fresh(len(words), func(i int, r operand.Op) { g.VSHUFPS(lanes, second[i], first[i], r) })
	}
	return pick(oddLanes), pick(evenLanes)
}

func (g *generator) uniform() {
	g.elementwise("words", 2, func(w vector) vector {
		return g.mul(g.unary(g.VCVTDQ2PS, g.or(g.shift(g.VPSRLD, w, 8), g.word("1"))), g.number("0x1p-24"))
	})
}

func (g *generator) boxMuller() {
	dst, words, left := g.slice("dst"), g.slice("words"), g.length("dst")
	size := g.integer("groupSize")
	half := size / 2 / g.lanes
	for _, groups := range g.together(2) {
		g.consume(left, groups*size, func() {
			// The ith register of the groups' first halves, or of their second.
			at := func(side, i int) span { return span{generator: g}.part(i/half*2*half+side*half+i%half, 1) }
			peek := func(side int) (v vector) {
				for i := range groups * half {
					v = append(v, at(side, i).peek(words)...)
				}
				return v
			}
			u := g.unary(g.VCVTDQ2PS, g.shift(g.VPSRLD, g.copies(groups*half, peek(0)), 1))
			radius := g.unary(g.VSQRTPS, g.minusTwoLog(g.mulAdd(u, g.number("0x1p-31"), g.number("0x1p-32"))))

			// The angle is worked out twice, for want of registers.
			angle := func() vector { return g.mul(g.unary(g.VCVTDQ2PS, peek(1)), g.number("0x1p-31")) }
			t := angle()
			tt := g.mul(t, t)
			for i, cos := range g.horner(tt, "cosSeries") {
				at(0, i).store(dst, g.mul(radius[i:i+1], g.xor(vector{cos}, g.shift(g.VPSLLD, at(0, i).load(words), 31))))
			}
			for i, sin := range g.mul(radius, g.mul(g.horner(tt, "sinSeries"), angle())) {
				at(1, i).store(dst, vector{sin})
			}
			g.ADDQ(immediate(4*groups*size), dst)
			g.ADDQ(immediate(4*groups*size), words)
		})
	}
}
