package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (g *generator) dots() {
	block := g.Dereference(g.Param("b"))
	row, stride := map[string]reg.Register{}, map[string]reg.Register{}
	names := []string{"dst", "start", "a", "b"}
	for _, name := range names {
		row[name], stride[name] = g.scalar(block.Field(name).Base()), g.bytes(block.Field(name+"Stride"))
	}
	vectors := g.integer("dotLanes") / g.lanes
	g.repeat(g.scalar(block.Field("rows")), func() {
		sums := g.copies(vectors, g.storedWord("0"))
		g.cover(g.scalar(block.Field("depth")), func(s span) {
			for i := range s.vectors {
				g.addMul(sums[i%vectors:][:1], s.part(i, 1).load(row["a"]), s.part(i, 1).peek(row["b"]))
			}
			if s.vectors < vectors { // the next sum's turn; a rotation does not change the folds
				first := g.copies(1, sums)
				for i, next := range append(sums[1:vectors:vectors], first...) {
					g.VMOVUPS(next, sums[i])
				}
			}
		}, slices.Concat([]int{4 * vectors}, halvings(vectors)[:min(1, vectors-1)])...)
		sum, start := g.fold(sums), g.XMM()
		g.VBROADCASTSS(operand.Mem{Base: row["start"]}, start)
		g.VADDPS(start, sum, sum)
		g.VMOVSS(sum, operand.Mem{Base: row["dst"]})
		for _, name := range names {
			g.ADDQ(stride[name], row[name])
		}
	})
}

// fold adds the upper half of v to the lower until one lane is left.
func (g *generator) fold(v vector) operand.Op {
	for len(v) > 1 {
		v = g.add(v[:len(v)/2], v[len(v)/2:])
	}
	sum := v[0].(reg.VecVirtual)
	if g.lanes > 8 {
		upper := g.YMM()
		g.VEXTRACTF32X8(operand.U8(1), sum, upper)
		g.VADDPS(upper, sum.AsY(), sum.AsY())
	}
	upper := g.XMM()
	if g.lanes > 4 {
		g.VEXTRACTF128(operand.U8(1), sum.AsY(), upper)
		g.VADDPS(upper, sum.AsX(), sum.AsX())
	}
	for _, bytes := range []operand.U8{8, 4} {
		g.VPALIGNR(bytes, sum.AsX(), sum.AsX(), upper)
		g.VADDPS(upper, sum.AsX(), sum.AsX())
	}
	return sum.AsX()
}
