package main

import (
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows times tileVectors sums, a row of b and an element of a fill the registers.
const tileRows = 6

// multiply goes down each strip of columns in tiles, whose sums stay in registers.
func (g *generator) multiply() {
	block := g.Dereference(g.Param("b"))
	var widths []int
	for vectors := g.tileVectors; vectors > 1; vectors /= 2 {
		widths = append(widths, vectors)
	}
	g.cover(g.scalar(block.Field("cols")), func(s span) {
		t := tile{
			span: s, block: block,
			dst:   g.scalar(block.Field("dst").Base()),
			start: g.scalar(block.Field("start").Base()),
			a:     g.scalar(block.Field("a").Base()),
		}
		left := g.scalar(block.Field("rows"))
		for rows := tileRows; rows > 0; rows-- {
			g.consume(left, rows, func() { t.emit(rows) })
		}
	}, widths...)
}

// A tile holds the addresses of the next rows of a block.
type tile struct {
	span
	block         gotypes.Component
	dst, start, a reg.Register
}

func (t tile) emit(rows int) {
	sums := make([]vector, rows)
	stride := t.bytes(t.block.Field("startStride"))
	for i := range sums {
		sums[i] = t.load(t.start)
		t.ADDQ(stride, t.start)
	}

	aStride := t.bytes(t.block.Field("aStride"))
	depth := t.scalar(t.block.Field("depth"))
	t.ifPositive(depth, func() { t.accumulate(sums, aStride, depth) })

	stride = t.bytes(t.block.Field("dstStride"))
	for _, sum := range sums {
		t.store(t.dst, sum)
		t.ADDQ(stride, t.dst)
		t.ADDQ(aStride, t.a)
	}
}

func (t tile) accumulate(sums []vector, aStride, depth reg.Register) {
	upper, lower := t.variable(t.a), t.variable(t.a) // rows 0 to 2 of a, and 3 to 5
	t.LEAQ(operand.Mem{Base: lower, Index: aStride, Scale: 2}, lower)
	t.ADDQ(aStride, lower)
	b := t.scalar(t.block.Field("b").Base())
	bStride := t.bytes(t.block.Field("bStride"))
	t.repeat(depth, func() {
		row := t.load(b)
		for i, sum := range sums {
			address := operand.Mem{Base: []reg.Register{upper, lower}[i/3]}
			if i%3 > 0 {
				address.Index, address.Scale = aStride, uint8(i%3)
			}
			t.addMul(sum, t.broadcast(address), row)
		}
		t.ADDQ(immediate(4), upper)
		t.ADDQ(immediate(4), lower)
		t.ADDQ(bStride, b)
	})
}

func (g *generator) spin() {
	left, done := g.scalar(g.Param("n")), g.variable(immediate(0))
	zero := g.number("0")
	sums := g.copies(tileRows*g.tileVectors, zero)
	step := len(sums) * g.lanes
	g.ADDQ(immediate(step-1), left)
	g.consume(left, step, func() {
		g.addMul(sums, zero, zero)
		g.ADDQ(immediate(step), done)
	})
	g.Store(done, g.Return("done"))
}
