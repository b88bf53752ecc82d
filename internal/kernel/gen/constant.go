package main

import (
	"go/constant"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
)

// number returns a constant expression of package kernel as a float32.
func (g *generator) number(expression string) vector {
	if v, ok := g.held[expression]; ok {
		return v
	}
	return g.broadcast(g.float(g.value(expression)))
}

// hold keeps numbers in registers for the rest of the kernel.
func (g *generator) hold(expressions ...string) {
	for _, expression := range expressions {
		g.held[expression] = g.number(expression)
	}
}

// word returns a constant expression of package kernel as 32 bits.
func (g *generator) word(expression string) vector { return g.copies(1, g.storedWord(expression)) }

// storedWord is word for an operand that may stay in memory.
func (g *generator) storedWord(expression string) vector {
	return vector{g.pooled(uint32(g.integer(expression)))}
}

// horner evaluates the named polynomial.
func (g *generator) horner(x vector, name string) (sum vector) {
	for _, c := range slices.Backward(g.series(name)) {
		coefficient := vector{g.float(c)}
		if len(x) > 2 { // enough to share one load
			coefficient = g.broadcast(g.float(c))
		}
		if sum == nil {
			sum = g.copies(len(x), coefficient)
		} else {
			g.mulAdd(sum, x, coefficient)
		}
	}
	return sum
}

func (g *generator) float(value constant.Value) operand.Mem {
	x, _ := constant.Float32Val(value)
	return g.pooled(math.Float32bits(x))
}

// pooled returns the address of a vector that has bits in every lane.
func (g *generator) pooled(bits uint32) operand.Mem {
	if !slices.Contains(g.pool, bits) {
		g.pool = append(g.pool, bits)
	}
	return operand.NewDataAddr(operand.NewStaticSymbol("constants"), 4*g.lanes*slices.Index(g.pool, bits))
}

// laneNumbers is the address of the integers 0, 1, 2, ...
var laneNumbers = operand.NewDataAddr(operand.NewStaticSymbol("lanes"), 0)

// unzipOrder is the address of the bytes' numbers in four words' low halves, then in their high halves.
var unzipOrder = operand.NewDataAddr(operand.NewStaticSymbol("unzip"), 0)

func (g *generator) emitConstants() {
	if g.isArm() {
		g.StaticGlobal(unzipOrder.Symbol.Name)
		g.DataAttributes(attr.RODATA | attr.NOPTR)
		g.AppendDatum(operand.U64(0x0D0C090805040100))
		g.AppendDatum(operand.U64(0x0F0E0B0A07060302))
	}
	g.StaticGlobal("constants")
	g.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, bits := range g.pool {
		for range g.lanes / 2 {
			g.AppendDatum(operand.U64(uint64(bits)<<32 | uint64(bits)))
		}
	}
	g.StaticGlobal(laneNumbers.Symbol.Name)
	g.DataAttributes(attr.RODATA | attr.NOPTR)
	for lane := range g.lanes {
		g.AppendDatum(operand.U32(lane))
	}
}
