package sqlcheck

import (
	"bytes"
	"fmt"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/internal/wording"
)

// arguments are those of a call. The ones that it lacks are NULL.
type arguments [3]value

// A function takes at least and at most so many arguments, and gives NULL if one of them is.
type function struct {
	least, most int
	apply       func(e *evaluation, a arguments, postgres bool) value
}

var functions = map[string]function{
	"length": {1, 1, length}, "char_length": {1, 1, length}, "character_length": {1, 1, length},
	"octet_length": {1, 1, func(e *evaluation, a arguments, _ bool) value { return integerOf(float64(len(e.bytes(a[0])))) }},
	"lower":        cased(lowerASCII, unicode.ToLower), "upper": cased(upperASCII, unicode.ToUpper),
	"trim": trimmer(true, true), "btrim": trimmer(true, true), "ltrim": trimmer(true, false), "rtrim": trimmer(false, true),
	"substr": {2, 3, substring}, "substring": {2, 3, substring}, "instr": {2, 2, position}, "strpos": {2, 2, position},
	"abs": numerical(math.Abs), "floor": numerical(math.Floor), "ceil": numerical(math.Ceil), "ceiling": numerical(math.Ceil),
	"round": {1, 2, round},
	"||": {2, 2, func(e *evaluation, a arguments, _ bool) value {
		left, right := e.bytes(a[0]), e.bytes(a[1])
		start := len(e.text)
		e.text = append(append(e.text, left...), right...)
		return e.since(start)
	}},
	"date": {1, 1, func(_ *evaluation, a arguments, _ bool) value {
		return value{kind: day, number: 86400 * math.Floor(a[0].number/86400)}
	}},
}

// function reads the arguments of a call, after its parenthesis.
func (p *parser) function(name string) node {
	switch {
	case name == "position" && p.postgres:
		sought := p.expression(bindsEqual)
		p.need("in")
		return p.call("strpos", append(p.list(")"), sought))
	case name == "trim" && p.take("both", "from"):
	case name == "date" && !p.postgres: // which gives a text
		return p.call(name, nil)
	}
	return p.call(name, p.list(")"))
}

func (p *parser) call(name string, nodes []node) node {
	if fold := p.folding(name, nodes); fold != nil {
		return node{eval: fold}
	}
	f, postgres := functions[name], p.postgres
	if f.apply == nil || len(nodes) < f.least || len(nodes) > f.most {
		return p.fail(fmt.Errorf("it calls a function that Ebb cannot work out: %s", wording.Clip(name)))
	}
	return node{eval: func(e *evaluation) value {
		var a arguments
		for k, n := range nodes {
			if a[k] = n.eval(e); a[k].kind == null {
				return value{}
			}
		}
		return f.apply(e, a, postgres)
	}}
}

// folding returns a function that sees NULL arguments, or nil if the name is of none.
func (p *parser) folding(name string, nodes []node) func(e *evaluation) value {
	var result value
	var step func(e *evaluation, sofar, next value) value
	switch name {
	case "coalesce", "ifnull":
		step = func(_ *evaluation, sofar, next value) value {
			if sofar.kind == null {
				return next
			}
			return sofar
		}
	case "num_nonnulls", "num_nulls":
		result, step = integerOf(0), func(_ *evaluation, sofar, next value) value {
			return integerOf(sofar.number + truth((next.kind == null) == (name == "num_nulls")).number)
		}
	case "least", "greatest":
		step = func(e *evaluation, sofar, next value) value {
			if sofar.kind == null || next.kind != null && (e.order(next, sofar, "") < 0) == (name == "least") {
				return next
			}
			return sofar
		}
	case "typeof":
		step = func(e *evaluation, _, next value) value {
			return e.literal([...]string{null: "null", integer: "integer", float: "real", text: "text"}[next.kind])
		}
	default:
		return nil
	}
	return func(e *evaluation) value {
		v := result
		for _, n := range nodes {
			v = step(e, v, n.eval(e))
		}
		return v
	}
}

func length(e *evaluation, a arguments, _ bool) value {
	return integerOf(float64(utf8.RuneCount(e.bytes(a[0]))))
}

func lowerASCII(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r | ' '
	}
	return r
}

func upperASCII(r rune) rune {
	if r >= 'a' && r <= 'z' {
		return r &^ ' '
	}
	return r
}

func (e *evaluation) mapped(v value, change func(rune) rune) value {
	rest := e.bytes(v)
	start := len(e.text)
	for len(rest) > 0 {
		r, n := utf8.DecodeRune(rest)
		e.text, rest = utf8.AppendRune(e.text, change(r)), rest[n:]
	}
	return e.since(start)
}

func cased(inSQLite, inPostgres func(rune) rune) function {
	return function{1, 1, func(e *evaluation, a arguments, postgres bool) value {
		if postgres {
			return e.mapped(a[0], inPostgres)
		}
		return e.mapped(a[0], inSQLite)
	}}
}

func trimmer(left, right bool) function {
	return function{1, 2, func(e *evaluation, a arguments, _ bool) value {
		if a[1].kind == null {
			a[1] = e.literal(" ")
		}
		v, cut := e.asText(a[0]), e.bytes(a[1])
		isCut := func(r rune) bool { return bytes.ContainsRune(cut, r) }
		if left {
			v.from = v.to - len(bytes.TrimLeftFunc(e.bytes(v), isCut))
		}
		if right {
			v.to = v.from + len(bytes.TrimRightFunc(e.bytes(v), isCut))
		}
		return v
	}}
}

func substring(e *evaluation, a arguments, postgres bool) value {
	v := e.asText(a[0])
	s := e.bytes(v)
	from, to := math.Trunc(e.asNumber(a[1]).number), math.Inf(1)
	if from < 0 && !postgres {
		from += float64(utf8.RuneCount(s)) + 1
	}
	if a[2].kind != null {
		to = from + math.Trunc(e.asNumber(a[2]).number)
		e.failed = e.failed || postgres && to < from
	}
	offset := func(place float64) (n int) {
		for ; place > 1 && n < len(s); place-- {
			_, size := utf8.DecodeRune(s[n:])
			n += size
		}
		return v.from + n
	}
	return value{kind: text, from: offset(min(from, to)), to: offset(max(from, to))}
}

func position(e *evaluation, a arguments, _ bool) value {
	s := e.bytes(a[0])
	if at := bytes.Index(s, e.bytes(a[1])); at >= 0 {
		return integerOf(float64(1 + utf8.RuneCount(s[:at])))
	}
	return integerOf(0)
}

func numerical(f func(float64) float64) function {
	return function{1, 1, func(e *evaluation, a arguments, _ bool) value {
		v := e.asNumber(a[0])
		if v.number = f(v.number); a[0].kind == text {
			v.kind = float
		}
		return v
	}}
}

func round(e *evaluation, a arguments, postgres bool) value {
	v := e.asNumber(a[0])
	if postgres && v.kind == float {
		return realOf(math.RoundToEven(v.number))
	} else if !postgres {
		v.kind = float
	}
	return rounded(v, int(max(0, min(e.asNumber(a[1]).number, 15))))
}

// rounded rounds halves away from zero. A float is a half only if its bits say so.
func rounded(v value, places int) value {
	scale := math.Pow10(places)
	scaled := v.number * scale
	if v.kind == decimal {
		scaled = tidy(scaled, scaled)
	} else if places > 0 && math.FMA(v.number, scale, -scaled) != 0 {
		v.number = roundTo(v.number, places)
		return v
	}
	v.number = math.Round(scaled) / scale
	return v
}
