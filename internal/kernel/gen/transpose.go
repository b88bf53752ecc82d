package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transpose turns blocks of four columns, in registers of at most 256 bits.
func (g *generator) transpose() {
	dst, src := g.slice("dst"), g.slice("src")
	dstStride, srcStride := g.bytes(g.Param("dstStride")), g.bytes(g.Param("srcStride"))
	rows := min(g.lanes, 8)
	g.consume(g.scalar(g.Param("rows")), rows, func() {
		to, from := g.variable(dst), g.variable(src)
		g.consume(g.scalar(g.Param("cols")), 4, func() {
			for _, column := range g.turn(g.variable(from), srcStride, rows) {
				g.VMOVUPS(column, operand.Mem{Base: to})
				g.ADDQ(dstStride, to)
			}
			g.ADDQ(immediate(4*4), from)
		})
		g.ADDQ(immediate(rows*4), dst)
		g.LEAQ(operand.Mem{Base: src, Index: srcStride, Scale: uint8(rows)}, src)
	})
}

// turn returns the four columns of the four or eight rows that start at from.
func (g *generator) turn(from, stride reg.Register, rows int) vector {
	var v vector // of rows i and i+4 side by side
	for range 4 {
		r := g.register(rows)
		g.VMOVUPS(operand.Mem{Base: from}, r.AsX())
		if rows > 4 {
			g.VINSERTF128(operand.U8(1), operand.Mem{Base: from, Index: stride, Scale: 4}, r, r)
		}
		g.ADDQ(stride, from)
		v = append(v, r)
	}
	for range 2 { // two perfect shuffles transpose 4 × 4
		next := vector{g.register(rows), g.register(rows), g.register(rows), g.register(rows)}
		for i := range 2 {
			g.VUNPCKLPS(v[i+2], v[i], next[2*i])
			g.VUNPCKHPS(v[i+2], v[i], next[2*i+1])
		}
		v = next
	}
	return v
}

// fourLanes returns the four values at an address.
func (g *generator) fourLanes(base reg.Register, skip int) reg.VecVirtual {
	r := g.register(4)
	g.VMOVUPS(operand.Mem{Base: base, Disp: skip}, r)
	return r
}

// eachPairRun runs body with the addresses of the next pairs and of their halves.
func (g *generator) eachPairRun(body func(pairs, first, second reg.Register)) {
	pairs, first, second, run := g.slice("pairs"), g.slice("first"), g.slice("second"), g.integer("pairRun")
	g.consume(g.length("first"), run, func() {
		body(pairs, first, second)
		g.ADDQ(immediate(8*run), pairs)
		g.ADDQ(immediate(4*run), first)
		g.ADDQ(immediate(4*run), second)
	})
}

func (g *generator) unzip() {
	g.eachPairRun(func(pairs, first, second reg.Register) {
		low, high, even := g.fourLanes(pairs, 0), g.fourLanes(pairs, 16), g.register(4)
		g.VSHUFPS(evenLanes, high, low, even)
		g.VSHUFPS(oddLanes, high, low, low)
		g.VMOVUPS(even, operand.Mem{Base: first})
		g.VMOVUPS(low, operand.Mem{Base: second})
	})
}

func (g *generator) zip() {
	g.eachPairRun(func(pairs, first, second reg.Register) {
		a, b, low := g.fourLanes(first, 0), g.fourLanes(second, 0), g.register(4)
		g.VUNPCKLPS(b, a, low)
		g.VUNPCKHPS(b, a, a)
		g.VMOVUPS(low, operand.Mem{Base: pairs})
		g.VMOVUPS(a, operand.Mem{Base: pairs, Disp: 16})
	})
}

func (g *generator) copyStrided() {
	dst, src, n := g.slice("dst"), g.slice("src"), g.scalar(g.Param("n"))
	dstStep, srcStep := g.bytes(g.Param("dstStep")), g.bytes(g.Param("srcStep"))
	for _, copies := range []int{4, 1} {
		g.consume(n, copies, func() {
			for range copies {
				word := g.GP32()
				g.MOVL(operand.Mem{Base: src}, word)
				g.MOVL(word, operand.Mem{Base: dst})
				g.ADDQ(srcStep, src)
				g.ADDQ(dstStep, dst)
			}
		})
	}
}
