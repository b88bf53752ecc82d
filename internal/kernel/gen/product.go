package main

import (
	"slices"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows times tileVectors sums, a row of b and an element of a fill the registers.
const tileRows = 6

func (g *generator) multiply() { g.tiles(tile.sumFloats) }

// halvings returns n, n/2, ... down to 2.
func halvings(n int) (widths []int) {
	for ; n > 1; n /= 2 {
		widths = append(widths, n)
	}
	return widths
}

// tiles goes down each strip of columns in tiles, whose sums stay in registers.
func (g *generator) tiles(sum func(t tile, rows int) func(i int) vector) {
	block := g.Dereference(g.Param("b"))
	base := func(name string) reg.Register { return g.scalar(block.Field(name).Base()) }
	g.cover(g.scalar(block.Field("cols")), func(s span) {
		t := tile{s, block, base("dst"), base("start"), base("a"), base("aSteps")}
		left := g.scalar(block.Field("rows"))
		for rows := tileRows; rows > 0; rows-- {
			g.consume(left, rows, func() {
				row := sum(t, rows)
				dstStride, aStride := g.bytes(block.Field("dstStride")), g.bytes(block.Field("aStride"))
				for i := range rows {
					t.store(t.dst, row(i))
					g.ADDQ(dstStride, t.dst)
					g.ADDQ(aStride, t.a)
				}
			})
		}
	}, halvings(g.tileVectors)...)
}

// A tile holds the addresses of the next rows of a block.
type tile struct {
	span
	block                 gotypes.Component
	dst, start, a, aSteps reg.Register
}

func (t tile) sumFloats(rows int) func(i int) vector {
	sums := make([]vector, rows)
	stride := t.bytes(t.block.Field("startStride"))
	for i := range sums {
		sums[i] = t.load(t.start)
		t.ADDQ(stride, t.start)
	}
	t.accumulate(sums, t.scalar(t.block.Field("depth")), t.addMul, func(v vector) vector { return v }, 1)
	return func(i int) vector { return sums[i] }
}

// accumulate adds depth terms to the sums, in loops of each of the given lengths.
// Each factor goes through arrange once.
func (t tile) accumulate(sums []vector, depth reg.Register, add func(sum, a, b vector) vector, arrange func(vector) vector, lengths ...int) {
	aStride := t.bytes(t.block.Field("aStride"))
	upper, lower := t.variable(t.a), t.variable(t.a) // rows 0 to 2 of a, and 3 to 5
	t.LEAQ(operand.Mem{Base: lower, Index: aStride, Scale: 2}, lower)
	t.ADDQ(aStride, lower)
	b := t.scalar(t.block.Field("b").Base())
	bStride := t.bytes(t.block.Field("bStride"))
	for _, length := range lengths {
		if length > 1 && (len(sums) < tileRows || t.mask != nil) {
			continue // an edge is not worth the code
		}
		t.consume(depth, length, func() {
			for k := range length {
				row := arrange(t.load(b))
				for i, sum := range sums {
					address := operand.Mem{Base: []reg.Register{upper, lower}[i/3], Disp: 4 * k}
					if i%3 > 0 {
						address.Index, address.Scale = aStride, uint8(i%3)
					}
					add(sum, arrange(t.broadcast(address)), row)
				}
				t.ADDQ(bStride, b)
			}
			t.ADDQ(immediate(4*length), upper)
			t.ADDQ(immediate(4*length), lower)
		})
	}
}

func (g *generator) spin() { g.spinWith(g.addMul, 1) }

// spinWith repeats add, which does so many multiply-adds in each lane.
func (g *generator) spinWith(add func(sum, a, b vector) vector, perLane int) {
	left, done := g.scalar(g.Param("n")), g.variable(immediate(0))
	zero := g.number("0")
	sums := g.copies(tileRows*g.tileVectors, zero)
	step := len(sums) * g.lanes * perLane
	g.ADDQ(immediate(step-1), left)
	g.consume(left, step, func() {
		for i := 0; i < len(sums); i += g.tileVectors {
			add(sums[i:i+g.tileVectors], zero, slices.Repeat(zero, g.tileVectors))
		}
		g.ADDQ(immediate(step), done)
	})
	g.Store(done, g.Return("done"))
}
