package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A vector is one value of a kernel. It spans several registers where a loop is
// unrolled, and every operation is emitted for each in turn, so that their
// latencies overlap. A vector of one register goes with any other.
type vector []operand.Op

func (v vector) at(i int) operand.Op { return v[i%len(v)] }

// An instruction takes its operands in the assembler's order, the result last.
type instruction func(...operand.Op)

func (g *generator) register(lanes int) reg.VecVirtual {
	return g.Vec(map[int]reg.Spec{4: reg.S128, 8: reg.S256, 16: reg.S512}[lanes])
}

// fresh returns n new registers, each set by a call of set.
func (g *generator) fresh(n int, set func(i int, r operand.Op)) vector {
	v := make(vector, n)
	for i := range v {
		v[i] = g.register(g.lanes)
		set(i, v[i])
	}
	return v
}

func (g *generator) unary(op instruction, a vector) vector {
	return g.fresh(len(a), func(i int, r operand.Op) { op(a[i], r) })
}

// binary returns a op b, of which b may be in memory.
func (g *generator) binary(op instruction, a, b vector) vector {
	return g.fresh(max(len(a), len(b)), func(i int, r operand.Op) { op(b.at(i), a.at(i), r) })
}

// update sets a to a op b.
func (g *generator) update(op instruction, a, b vector) {
	for i := range a {
		op(b.at(i), a[i], a[i])
	}
}

func (g *generator) shift(op instruction, a vector, bits uint8) vector {
	return g.binary(op, a, vector{operand.U8(bits)})
}

func (g *generator) add(a, b vector) vector { return g.binary(g.VADDPS, a, b) }
func (g *generator) sub(a, b vector) vector { return g.binary(g.VSUBPS, a, b) }
func (g *generator) mul(a, b vector) vector { return g.binary(g.VMULPS, a, b) }
func (g *generator) div(a, b vector) vector { return g.binary(g.VDIVPS, a, b) }

func (g *generator) and(a, b vector) vector { return g.bitwise(g.VPAND, g.VPANDD, a, b) }
func (g *generator) or(a, b vector) vector  { return g.bitwise(g.VPOR, g.VPORD, a, b) }
func (g *generator) xor(a, b vector) vector { return g.bitwise(g.VPXOR, g.VPXORD, a, b) }

// bitwise picks between the names that AVX2 and AVX-512 have for one operation.
func (g *generator) bitwise(short func(b, a, r operand.Op), long instruction, a, b vector) vector {
	if g.hasMasks {
		return g.binary(long, a, b)
	}
	return g.binary(func(o ...operand.Op) { short(o[0], o[1], o[2]) }, a, b)
}

// atLeast and atMost keep a NaN in a.
func (g *generator) atLeast(a, limit vector) vector { return g.binary(g.VMAXPS, limit, a) }
func (g *generator) atMost(a, limit vector) vector  { return g.binary(g.VMINPS, limit, a) }

// copies returns a in n new registers.
func (g *generator) copies(n int, a vector) vector {
	return g.fresh(n, func(i int, r operand.Op) { g.VMOVUPS(a.at(i), r) })
}

// mulAdd sets a to a·b + c, and returns it.
func (g *generator) mulAdd(a, b, c vector) vector {
	for i := range a {
		g.VFMADD213PS(c.at(i), b.at(i), a[i])
	}
	return a
}

// addMul sets sum to sum + a·b, and returns it.
func (g *generator) addMul(sum, a, b vector) vector {
	for i := range sum {
		g.VFMADD231PS(b.at(i), a.at(i), sum[i])
	}
	return sum
}

// zeroWhereBelow returns a function that clears the lanes where a < limit.
func (g *generator) zeroWhereBelow(a, limit vector) func(vector) vector {
	const notLess = operand.U8(5) // true of NaN
	if !g.hasMasks {
		keep := g.fresh(len(a), func(i int, r operand.Op) { g.VCMPPS(notLess, limit.at(i), a[i], r) })
		return func(v vector) vector { return g.binary(g.VANDPS, v, keep) }
	}
	keep := make(vector, len(a))
	for i := range keep {
		keep[i] = g.K()
		g.VCMPPS(notLess, limit.at(i), a[i], keep[i])
	}
	return func(v vector) vector {
		return g.fresh(len(v), func(i int, r operand.Op) { g.VMOVUPS_Z(v[i], keep[i], r) })
	}
}

// broadcast puts the 32 bits at an address in every lane.
func (g *generator) broadcast(address operand.Mem) vector {
	return g.fresh(1, func(_ int, r operand.Op) { g.VBROADCASTSS(address, r) })
}

// firstLanes returns a mask of the first n lanes. Arm has none, and counts them.
func (g *generator) firstLanes(n reg.Register) operand.Op {
	if g.isArm() {
		return n
	}
	low := g.XMM()
	g.VMOVQ(n, low)
	count := g.unary(g.VPBROADCASTD, vector{low})
	if !g.hasMasks {
		return g.binary(g.VPCMPGTD, count, vector{laneNumbers})[0]
	}
	mask := g.K()
	g.VPCMPGTD(laneNumbers, count[0], mask)
	return mask
}

// A span is the part of a run of memory that one pass of a loop works on.
type span struct {
	*generator
	index   reg.Register // of its first element, or nil for 0
	skip    int          // bytes beyond that
	vectors int
	mask    operand.Op // of the lanes that exist, or nil for all
}

// part returns n registers of s, from the ith.
func (s span) part(i, n int) span {
	s.skip, s.vectors = s.skip+4*s.lanes*i, n
	return s
}

func (s span) address(base reg.Register, i int) operand.Mem {
	return operand.Mem{Base: base, Index: s.index, Scale: 4, Disp: s.skip + 4*s.lanes*i}
}

// load reads the span of the run at base. Missing lanes are zero, and are not touched.
func (s span) load(base reg.Register) vector {
	return s.fresh(s.vectors, func(i int, r operand.Op) {
		switch {
		case s.mask == nil:
			s.VMOVUPS(s.address(base, i), r)
		case s.hasMasks:
			s.VMOVUPS_Z(s.address(base, i), s.mask, r)
		case s.isArm():
			s.native("LOADFIRST", r, s.address(base, i), s.mask)
		default:
			s.VMASKMOVPS(s.address(base, i), s.mask, r)
		}
	})
}

// peek is load for an operand that may stay in memory.
func (s span) peek(base reg.Register) (v vector) {
	if s.mask != nil {
		return s.load(base)
	}
	for i := range s.vectors {
		v = append(v, s.address(base, i))
	}
	return v
}

func (s span) store(base reg.Register, v vector) {
	for i := range s.vectors {
		switch {
		case s.mask == nil:
			s.VMOVUPS(v.at(i), s.address(base, i))
		case s.hasMasks:
			s.VMOVUPS(v.at(i), s.mask, s.address(base, i))
		case s.isArm():
			s.native("STOREFIRST", s.address(base, i), v.at(i), s.mask)
		default:
			s.VMASKMOVPS(v.at(i), s.mask, s.address(base, i))
		}
	}
}
