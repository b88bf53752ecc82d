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
	g.eachSpan(func(w walk, count reg.Register) {
		g.repeat(count, func() {
			body(w)
			g.ADDQ(w.stride, w.perComponent)
		})
	})
}

// eachSpan runs body for every span of 64 columns, with the number of components.
func (g *generator) eachSpan(body func(w walk, count reg.Register)) {
	work := g.Dereference(g.Param("w"))
	base := func(name string) reg.Register { return g.scalar(work.Field(name).Base()) }
	stride := g.bytes(work.Field("cols"))
	g.cover(g.scalar(work.Field("cols")), func(s span) {
		w := walk{s, work, stride, base("perComponent"), base("perAxis"), base("first"), base("second"), base("own")}
		body(w, g.scalar(work.Field("count")))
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
	g.eachSpan(func(w walk, count reg.Register) {
		for _, components := range g.together(3) {
			g.consume(count, components, func() {
				for _, sums := range w.distances(components) {
					w.store(w.perComponent, g.mulAdd(sums, w.next(w.second), w.next(w.own)))
					g.ADDQ(w.stride, w.perComponent)
				}
			})
		}
	})
}

// distances returns the squared distances to the next means, of which there are
// at most three. Several share the loads of the points, and fill the pipelines.
func (w walk) distances(means int) []vector {
	sums := make([]vector, means)
	for k := range sums {
		sums[k] = w.copies(w.vectors, w.number("0"))
	}
	row, meanSize, read := w.variable(w.perAxis), w.bytes(w.work.Field("dim")), span.peek
	if means > 1 {
		read = span.load
	}
	w.eachAxis(row, func() {
		var mean vector
		for k := 1; k < means; k++ {
			mean = append(mean, w.broadcast(operand.Mem{Base: w.first, Index: meanSize, Scale: uint8(k)})...)
		}
		mean = append(w.next(w.first), mean...)
		for i := range w.vectors {
			for k, d := range w.sub(mean, read(w.part(i, 1), row)) {
				w.addMul(sums[k][i:i+1], vector{d}, vector{d})
			}
		}
	})
	for range means - 1 {
		w.ADDQ(meanSize, w.first)
	}
	return sums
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
