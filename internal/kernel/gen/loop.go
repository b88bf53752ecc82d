package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// scalar loads an integer or a pointer.
func (g *generator) scalar(c gotypes.Component) reg.Register { return g.Load(c, g.GP64()) }

// slice loads the address of a slice parameter's first element.
func (g *generator) slice(name string) reg.Register { return g.scalar(g.Param(name).Base()) }

// length loads the length of a slice parameter.
func (g *generator) length(name string) reg.Register { return g.scalar(g.Param(name).Len()) }

// bytes loads a count of elements as a count of bytes.
func (g *generator) bytes(c gotypes.Component) reg.Register {
	r := g.scalar(c)
	g.SHLQ(operand.U8(2), r)
	return r
}

// spread puts a 32-bit parameter or field in every lane.
func (g *generator) spread(c gotypes.Component) vector {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return g.broadcast(basic.Addr)
}

// variable returns a new register that starts at from.
func (g *generator) variable(from operand.Op) reg.Register {
	r := g.GP64()
	g.MOVQ(from, r)
	return r
}

func immediate(n int) operand.Op { return operand.I32(n) }

func (g *generator) label(name string) operand.LabelRef {
	g.labels++
	return operand.LabelRef(fmt.Sprint(name, g.labels))
}

// consume runs body, and then takes step from left, while left is at least step.
func (g *generator) consume(left reg.Register, step int, body func()) {
	if step == 1 {
		g.ifPositive(left, func() { g.repeat(left, body) })
		return
	}
	again, done := g.label("loop"), g.label("done")
	g.CMPQ(left, immediate(step))
	g.JLT(done)
	g.Label(string(again))
	body()
	g.SUBQ(immediate(step), left)
	g.CMPQ(left, immediate(step))
	g.JGE(again)
	g.Label(string(done))
}

// repeat runs body n times, at least once, and uses n up.
func (g *generator) repeat(n reg.Register, body func()) {
	again := g.label("loop")
	g.Label(string(again))
	body()
	g.DECQ(n)
	g.JNZ(again)
}

// ifPositive runs body if n is above zero.
func (g *generator) ifPositive(n reg.Register, body func()) {
	done := g.label("done")
	g.TESTQ(n, n)
	g.JLE(done)
	body()
	g.Label(string(done))
}

// cover runs body over n elements, which it uses up: in spans of each of the
// given numbers of registers, then of one, then of part of one.
func (g *generator) cover(n reg.Register, body func(span), widths ...int) {
	index := g.variable(immediate(0))
	for _, vectors := range append(widths, 1) {
		g.consume(n, vectors*g.lanes, func() {
			body(span{generator: g, index: index, vectors: vectors})
			g.ADDQ(immediate(vectors*g.lanes), index)
		})
	}
	g.ifPositive(n, func() { body(span{generator: g, index: index, vectors: 1, mask: g.firstLanes(n)}) })
}

// unroll returns how many copies of a loop body fit the registers, when each
// keeps live of them and one is spare.
func (g *generator) unroll(live int) int { return min((g.registers-len(g.held)-1)/live, 4) }

// together returns how many pieces of work a loop takes at once, and then the loop
// for those left over. Only the widest registers leave room for n.
func (g *generator) together(n int) []int {
	if g.lanes < 16 {
		return []int{1}
	}
	return []int{n, 1}
}

// elementwise stores f of the slice parameter from in the parameter dst.
func (g *generator) elementwise(from string, live int, f func(vector) vector) {
	dst, x := g.slice("dst"), g.slice(from)
	g.cover(g.length("dst"), func(s span) { s.store(dst, f(s.load(x))) }, g.unroll(live))
}
