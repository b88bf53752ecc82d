package main

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Avo knows only x86. So a kernel for Arm is emitted with 128-bit vectors, given
// its registers, and then translated one instruction at a time. Register n stays
// register n, and the translation has these for itself.
const (
	addressRegister   = "R19"
	constantsRegister = "R20"
	spare, loaded     = 30, 31 // vectors
)

// native emits an instruction that only the translation knows. It reads its
// inputs and sets its output, which comes last.
func (g *generator) native(opcode string, output operand.Op, inputs ...operand.Op) {
	g.Instruction(&ir.Instruction{Opcode: opcode, Operands: append(inputs[:len(inputs):len(inputs)], output), Inputs: inputs, Outputs: []operand.Op{output}})
}

// A translation is the Arm code of one function, so far.
type translation struct {
	nodes   []ir.Node
	indexed operand.Mem // the base and index whose sum is in addressRegister
}

func translateToArm(f *ir.Function) error {
	t := new(translation)
	t.line("MOVD $constants<>(SB), %s", constantsRegister)
	for _, node := range f.Nodes {
		i, ok := node.(*ir.Instruction)
		switch {
		case !ok:
			t.nodes = append(t.nodes, node)
		case t.vector(i.Opcode, i.Operands):
			continue
		case !t.scalar(i.Opcode, i.Operands):
			return fmt.Errorf("%s: no translation of %s", f.Name, i.Opcode)
		}
		t.indexed = operand.Mem{}
	}
	f.Nodes, f.ISA, f.LocalSize = t.nodes, nil, 0
	return nil
}

func (t *translation) line(format string, arguments ...any) {
	t.nodes = append(t.nodes, &ir.Instruction{Opcode: fmt.Sprintf(format, arguments...)})
}

func number(r operand.Op) int { return int(reg.ToPhysical(r.(reg.Register)).PhysicalIndex()) }

// name spells a general register, a constant, a label or an address.
func (t *translation) name(o operand.Op) string {
	switch o := o.(type) {
	case reg.Register:
		return fmt.Sprint("R", number(o))
	case operand.Mem:
		if o.Base == reg.FramePointer {
			return o.Asm()
		}
		return fmt.Sprintf("%d(%s)", o.Disp, t.base(o))
	}
	return strings.Replace(o.Asm(), "+", "", 1)
}

// base returns a register that holds all of an address but its displacement.
func (t *translation) base(m operand.Mem) string {
	switch m.Disp = 0; {
	case m.Symbol.Name == "constants":
		return constantsRegister
	case m.Symbol.Name == "" && m.Index == nil:
		return t.name(m.Base)
	case m == t.indexed:
	case m.Symbol.Name != "":
		t.line("MOVD $%s, %s", m.Asm(), addressRegister)
	default:
		t.line("ADD %s<<%d, %s, %s", t.name(m.Index), bits.TrailingZeros8(m.Scale), t.name(m.Base), addressRegister)
	}
	t.indexed = m
	return addressRegister
}

// point puts a whole address in addressRegister, which the caller may change.
func (t *translation) point(m operand.Mem) {
	t.line("ADD $%d, %s, %s", m.Disp, t.base(m), addressRegister)
	t.indexed = operand.Mem{}
}

// scalars differ only in name. The generator branches on the flags of a
// comparison, a test or a decrement, and of nothing else.
var scalars = map[string]string{
	"MOVQ": "MOVD %s, %s", "MOVL": "MOVWU %s, %s", "MOVB": "MOVB %s, %s",
	"ADDQ": "ADD %s, %s", "SUBQ": "SUB %s, %s", "SHLQ": "LSL %s, %s", "DECQ": "SUBS $1, %s",
	"CMPQ": "CMP %[2]s, %[1]s", "TESTQ": "TST %s, %s", "TESTL": "TSTW %s, %s", "SETEQ": "CSET EQ, %s",
	"JLT": "BLT %s", "JLE": "BLE %s", "JGE": "BGE %s", "JNZ": "BNE %s", "RET": "RET",
}

func (t *translation) scalar(opcode string, o []operand.Op) bool {
	if opcode == "LEAQ" {
		m := o[0].(operand.Mem)
		t.line("ADD $%d, %s, %s", m.Disp, t.base(m), t.name(o[1]))
		return true
	}
	var names []any
	for _, one := range o {
		names = append(names, t.name(one))
	}
	format, ok := scalars[opcode]
	t.line(format, names...)
	return ok
}
