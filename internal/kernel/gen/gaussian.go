package main

import (
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A walk holds the addresses that advance through a columnWork.
type walk struct {
	span
	work                                      gotypes.Component
	stride                                    reg.Register
	perComponent, perAxis, first, second, own reg.Register
}

// eachComponent runs body for every component and every span of 64 columns.
func (g *generator) eachComponent(body func(walk)) {
	work := g.Dereference(g.Param("w"))
	base := func(name string) reg.Register { return g.scalar(work.Field(name).Base()) }
	stride := g.bytes(work.Field("cols"))
	g.cover(g.scalar(work.Field("cols")), func(s span) {
		w := walk{s, work, stride, base("perComponent"), base("perAxis"), base("first"), base("second"), base("own")}
		g.repeat(g.scalar(work.Field("count")), func() {
			body(w)
			g.ADDQ(stride, w.perComponent)
		})
	}, 64/g.lanes)
}

// eachAxis runs body for every axis, advancing row.
func (w walk) eachAxis(row reg.Register, body func()) {
	w.repeat(w.scalar(w.work.Field("dim")), func() {
		body()
		w.ADDQ(w.stride, row)
	})
}

// next returns the coefficient at p, and advances p.
func (w walk) next(p reg.Register) vector {
	v := w.broadcast(operand.Mem{Base: p})
	w.ADDQ(immediate(4), p)
	return v
}

func (g *generator) spherical() {
	g.eachComponent(func(w walk) {
		sums, row := g.copies(w.vectors, g.number("0")), g.variable(w.perAxis)
		w.eachAxis(row, func() {
			mean := w.next(w.first)
			for i := range sums {
				d := g.sub(mean, w.part(i, 1).peek(row))
				g.addMul(sums[i:i+1], d, d)
			}
		})
		w.store(w.perComponent, g.mulAdd(sums, w.next(w.second), w.next(w.own)))
	})
}

func (g *generator) onAxes() {
	g.eachComponent(func(w walk) {
		sums := g.copies(w.vectors, w.next(w.own))
		w.eachAxis(w.perAxis, func() {
			mean, factor := w.next(w.first), w.next(w.second)
			for i := range sums {
				d := g.sub(mean, w.part(i, 1).peek(w.perAxis))
				g.addMul(sums[i:i+1], g.mul(d, factor), d)
			}
		})
		w.store(w.perComponent, sums)
	})
}

func (g *generator) shrink() {
	g.eachComponent(func(w walk) {
		weights := w.load(w.perComponent)
		w.eachAxis(w.perAxis, func() {
			gain, intercept := w.next(w.first), w.next(w.second)
			for i := range weights {
				lane := w.part(i, 1)
				lane.store(w.perAxis, g.mul(g.mulAdd(lane.load(w.perAxis), gain, intercept), weights[i:i+1]))
			}
		})
	})
}
