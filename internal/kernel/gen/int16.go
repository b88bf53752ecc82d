package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (g *generator) multiplyInt16() { g.tiles(tile.sumIntegers) }

func (g *generator) spinInt16() { g.spinWith(g.addPairs, 2) }

// sumIntegers returns each row's sums when it is asked for them, since the tile
// leaves no registers to convert them all at once.
func (t tile) sumIntegers(rows int) func(i int) vector {
	sums := make([]vector, rows)
	for i := range sums {
		sums[i] = t.copies(t.vectors, t.storedWord("0"))
	}
	t.accumulate(sums, t.scalar(t.block.Field("depth")), t.addPairs, t.arrangePairs(), 4, 1)
	bSteps, startStride := t.scalar(t.block.Field("bSteps").Base()), t.bytes(t.block.Field("startStride"))
	return func(i int) vector {
		sum := t.mul(t.unary(t.VCVTDQ2PS, sums[i]), t.broadcast(operand.Mem{Base: t.aSteps}))
		for j := range sum {
			part := t.part(j, 1)
			t.mulAdd(sum[j:j+1], part.load(bSteps), part.peek(t.start))
		}
		t.ADDQ(immediate(4), t.aSteps)
		t.ADDQ(startStride, t.start)
		return sum
	}
}

// arrangePairs returns what readies words for addPairs. Arm multiplies half a
// register at a time, so there the pairs' first numbers go in its lower half.
func (g *generator) arrangePairs() func(vector) vector {
	if !g.isArm() {
		return func(v vector) vector { return v }
	}
	order := g.copies(1, vector{unzipOrder})
	return func(v vector) vector {
		g.update(g.VPSHUFB, v, order)
		return v
	}
}

// addPairs adds to each lane of sum the products of a's and b's two int16.
func (g *generator) addPairs(sum, a, b vector) vector {
	if !g.hasDot {
		g.update(g.VPADDD, sum, g.binary(g.VPMADDWD, a, b))
		return sum
	}
	for i := range sum {
		g.VPDPWSSD(b[i], a[0], sum[i])
	}
	return sum
}

func (g *generator) rowScales() {
	steps, scales := g.slice("steps"), g.slice("scales")
	g.cover(g.length("steps"), func(s span) {
		step := g.div(g.unary(g.VSQRTPS, g.add(s.load(steps), g.number("squareFloor"))), g.number("rowNorm"))
		s.store(steps, g.add(step, g.sub(step, step)))
		s.store(scales, g.div(g.number("1"), step))
	})
}

func (g *generator) roundPairs() {
	dst, low, high, scales := g.slice("dst"), g.slice("low"), g.slice("high"), g.slice("scales")
	dstStride, stride := g.bytes(g.Param("dstStride")), g.bytes(g.Param("stride"))
	lowHalf := g.word("0xFFFF")
	g.repeat(g.length("scales"), func() {
		scale := g.broadcast(operand.Mem{Base: scales})
		g.cover(g.scalar(g.Param("cols")), func(s span) {
			round := func(x reg.Register) vector { return g.unary(g.VCVTPS2DQ, g.mul(scale, s.peek(x))) }
			s.store(dst, g.or(g.and(round(low), lowHalf), g.shift(g.VPSLLD, round(high), 16)))
		}, 32/g.lanes)
		g.ADDQ(immediate(4), scales)
		g.ADDQ(dstStride, dst)
		g.ADDQ(stride, low)
		g.ADDQ(stride, high)
	})
}
