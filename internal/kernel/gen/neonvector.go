package main

import (
	"strconv"

	"github.com/mmcloughlin/avo/operand"
)

// encodings are of the NEON instructions on four 32-bit lanes, most of which Go's
// assembler lacks. The registers' numbers are added to them.
var encodings = map[string]uint32{
	"fadd": 0x4E20D400, "fsub": 0x4EA0D400, "fmul": 0x6E20DC00, "fdiv": 0x6E20FC00, "fmla": 0x4E20CC00,
	"fmax": 0x4E20F400, "fmin": 0x4EA0F400, "fcmgt": 0x6EA0E400, "fneg": 0x6EA0F800, "fsqrt": 0x6EA1F800,
	"scvtf": 0x4E21D800, "fcvtns": 0x4E21A800,
	"and": 0x4E201C00, "orr": 0x4EA01C00, "eor": 0x6E201C00, "not": 0x6E205800,
	"add": 0x4EA08400, "sub": 0x6EA08400, "smax": 0x4EA06400, "umaxv": 0x6EB0A800,
	"umull": 0x2EA0C000, "smlal": 0x0E608000, "smlal2": 0x4E608000,
	"zip1": 0x4E803800, "zip2": 0x4E807800, "uzp1": 0x4E801800, "uzp2": 0x4E805800, "tbl": 0x4E000000,
}

// equivalents take the same operands, and give the same bits but for those of a NaN.
var equivalents = map[string]string{
	"VADDPS": "fadd", "VSUBPS": "fsub", "VMULPS": "fmul", "VDIVPS": "fdiv", "VFMADD231PS": "fmla",
	"VMAXPS": "fmax", "VMINPS": "fmin", "VSQRTPS": "fsqrt", "VCVTDQ2PS": "scvtf", "VCVTPS2DQ": "fcvtns",
	"VANDPS": "and", "VPAND": "and", "VPOR": "orr", "VPXOR": "eor",
	"VPADDD": "add", "VPSUBD": "sub", "VPMAXSD": "smax", "VPSHUFB": "tbl",
	"VUNPCKLPS": "zip1", "VUNPCKHPS": "zip2", "VPUNPCKLDQ": "zip1", "VPUNPCKHDQ": "zip2",
}

// op emits an instruction that sets vector d from one or two others.
func (t *translation) op(name string, d int, sources ...int) {
	word, text := encodings[name]|uint32(d), ""
	for i, source := range sources {
		word |= uint32(source) << [...]int{5, 16}[i]
		text += ", v" + strconv.Itoa(source)
	}
	t.line("WORD $0x%08x // %s v%d%s", word, name, d, text)
}

// source returns the register that holds o, after loading it if it is in memory.
func (t *translation) source(o operand.Op) int {
	if operand.IsMem(o) {
		t.move(loaded, o)
		return loaded
	}
	return number(o)
}

func (t *translation) move(d int, o operand.Op) {
	if operand.IsMem(o) {
		t.line("FMOVQ %s, F%d", t.name(o), d)
	} else {
		t.op("orr", d, number(o), number(o))
	}
}

// vector translates an instruction on vectors, and reports whether it is one.
func (t *translation) vector(opcode string, o []operand.Op) bool {
	if name, ok := equivalents[opcode]; ok {
		if len(o) == 2 {
			t.op(name, number(o[1]), t.source(o[0]))
		} else {
			t.op(name, number(o[2]), number(o[1]), t.source(o[0]))
		}
		return true
	}
	return t.transfer(opcode, o) || t.composite(opcode, o)
}

func (t *translation) transfer(opcode string, o []operand.Op) bool {
	switch opcode {
	case "VZEROUPPER":
	case "VMOVUPS":
		if operand.IsMem(o[1]) {
			t.line("FMOVQ F%d, %s", number(o[0]), t.name(o[1]))
		} else {
			t.move(number(o[1]), o[0])
		}
	case "VMOVSS":
		t.line("FMOVS F%d, %s", number(o[0]), t.name(o[1]))
	case "VBROADCASTSS":
		m, from := o[0].(operand.Mem), addressRegister
		if m.Disp == 0 {
			from = t.base(m)
		} else {
			t.point(m)
		}
		t.line("VLD1R (%s), [V%d.S4]", from, number(o[1]))
	case "LOADFIRST":
		d := number(o[2])
		t.op("eor", d, d, d)
		t.firstLanes("VLD1.P 4(%[3]s), V%[1]d.S[%[2]d]", d, o[0], o[1])
	case "STOREFIRST":
		t.firstLanes("VST1.P V%d.S[%d], 4(%s)", number(o[0]), o[2], o[1])
	default:
		return false
	}
	return true
}

// firstLanes moves one, two or three lanes, by the bits of their count.
func (t *translation) firstLanes(format string, v int, address, count operand.Op) {
	t.point(address.(operand.Mem))
	t.line(format, v, 0, addressRegister)
	t.line("TBZ $1, %s, 4(PC)", t.name(count))
	t.line(format, v, 1, addressRegister)
	t.line("TBZ $0, %s, 2(PC)", t.name(count))
	t.line(format, v, 2, addressRegister)
}

// composite translates the uses that the kernels make of the other instructions.
func (t *translation) composite(opcode string, o []operand.Op) bool {
	n := func(i int) int { return number(o[i]) }
	switch opcode {
	case "VFMADD213PS":
		t.move(spare, o[0])
		t.op("fmla", spare, n(2), n(1))
		t.op("orr", n(2), spare, spare)
	case "VFMSUB231PS":
		t.op("fneg", n(2), n(2))
		t.op("fmla", n(2), n(1), t.source(o[0]))
	case "VCMPPS": // not less
		t.op("fcmgt", n(3), t.source(o[1]), n(2))
		t.op("not", n(3), n(3))
	case "VPSLLD":
		t.line("VSHL %s, V%d.S4, V%d.S4", t.name(o[0]), n(1), n(2))
	case "VPSRLD":
		t.line("VUSHR %s, V%d.S4, V%d.S4", t.name(o[0]), n(1), n(2))
	case "VPSRAD":
		by := int(o[0].(operand.U8))
		t.line("WORD $0x%08x // sshr v%d, v%d, %d", 0x4F000400|(64-by)<<16|n(1)<<5|n(2), n(2), n(1), by)
	case "VPALIGNR":
		t.line("VEXT %s, V%d.B16, V%d.B16, V%d.B16", t.name(o[0]), n(2), n(1), n(3))
	case "VSHUFPS":
		t.op(map[operand.Op]string{evenLanes: "uzp1", oddLanes: "uzp2"}[o[0]], n(3), n(2), n(1))
	case "VPMULUDQ": // by the same factor in every lane
		t.op("uzp1", spare, n(1), n(1))
		t.op("umull", n(2), spare, t.source(o[0]))
	case "VPDPWSSD": // of vectors that [generator.arrangePairs] has arranged
		t.op("smlal", n(2), n(1), n(0))
		t.op("smlal2", n(2), n(1), n(0))
	case "VMOVMSKPS": // zero only if no sign is set
		t.line("VUSHR $31, V%d.S4, V%d.S4", n(0), spare)
		t.op("umaxv", spare, spare)
		t.line("FMOVS F%d, %s", spare, t.name(o[1]))
	default:
		return false
	}
	return true
}
