package sqlcheck

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
)

// A kind is the type of a value.
type kind uint8

const (
	null    kind = iota
	integer      // or a truth
	decimal      // PostgreSQL's numeric, which is exact
	float
	day     // PostgreSQL's date, in seconds
	seconds // its times and intervals
	text
)

// A value is a number, or a span of an evaluation's text.
type value struct {
	kind     kind
	number   float64
	from, to int
}

func integerOf(v float64) value { return value{kind: integer, number: v} }

func realOf(v float64) value {
	if math.IsNaN(v) {
		return value{}
	}
	return value{kind: float, number: v}
}

func truth(is bool) value {
	if is {
		return integerOf(1)
	}
	return integerOf(0)
}

func (e *evaluation) since(start int) value { return value{kind: text, from: start, to: len(e.text)} }

func (e *evaluation) literal(s string) value {
	start := len(e.text)
	e.text = append(e.text, s...)
	return e.since(start)
}

// asText returns a value that is not NULL as text.
func (e *evaluation) asText(v value) value {
	start := len(e.text)
	switch v.kind {
	case text, null:
		return v
	case float:
		if e.text = strconv.AppendFloat(e.text, v.number, 'f', -1, 64); v.number == math.Trunc(v.number) {
			e.text = append(e.text, ".0"...)
		}
	default:
		e.text = strconv.AppendFloat(e.text, v.number+0, 'f', -1, 64)
	}
	return e.since(start)
}

func (e *evaluation) bytes(v value) []byte {
	v = e.asText(v)
	return e.text[v.from:v.to:v.to]
}

// numeric returns the number that a text starts with, or 0, and whether that is all of it.
func (e *evaluation) numeric(v value) (n value, whole bool) {
	if v.kind != text {
		return v, true
	}
	s := bytes.TrimSpace(e.bytes(v))
	digits := func(i int) int {
		for i < len(s) && s[i]-'0' <= 9 {
			i++
		}
		return i
	}
	sign := func(i int) int {
		if i < len(s) && (s[i] == '-' || s[i] == '+') {
			return i + 1
		}
		return i
	}
	n.kind = integer
	end := digits(sign(0))
	if end < len(s) && s[end] == '.' {
		n.kind, end = float, digits(end+1)
	}
	if !bytes.ContainsAny(s[:end], "0123456789") {
		return integerOf(0), false
	}
	if end < len(s) && s[end]|' ' == 'e' && digits(sign(end+1)) > sign(end+1) {
		n.kind, end = float, digits(sign(end+1))
	}
	n.number, _ = strconv.ParseFloat(string(s[:end]), 64) // what is too large is infinite
	return n, end == len(s)
}

func (e *evaluation) asNumber(v value) value {
	v, _ = e.numeric(v)
	return v
}

func (e *evaluation) isTrue(v value) bool { return e.asNumber(v).number != 0 }

// order compares two values that are not NULL. Numbers come before texts.
func (e *evaluation) order(a, b value, collation string) int {
	if a.kind != text || b.kind != text {
		if a.kind == text || b.kind == text {
			return cmp.Compare(a.kind, b.kind)
		}
		return cmp.Compare(a.number, b.number)
	}
	switch collation {
	case "NOCASE":
		a, b = e.mapped(a, lowerASCII), e.mapped(b, lowerASCII)
	case "RTRIM":
		return bytes.Compare(bytes.TrimRight(e.bytes(a), " "), bytes.TrimRight(e.bytes(b), " "))
	}
	return bytes.Compare(e.bytes(a), e.bytes(b))
}

// arithmetic applies + - * / or % to two values.
func (e *evaluation) arithmetic(sign byte, a, b value, postgres bool) value {
	const secondsInDay = 86400
	if a.kind == null || b.kind == null {
		return value{}
	}
	a, b = e.asNumber(a), e.asNumber(b)
	x, y, result := a.number, b.number, value{kind: max(a.kind, b.kind)}
	switch {
	case a.kind == day && b.kind == day:
		return integerOf(math.Round((x - y) / secondsInDay))
	case a.kind == day && b.kind == integer:
		y *= secondsInDay
	case b.kind == day && a.kind == integer:
		x *= secondsInDay
	case sign == '%' && !postgres:
		x, y = math.Trunc(x), math.Trunc(y)
	}
	switch {
	case sign == '+':
		result.number = x + y
	case sign == '-':
		result.number = x - y
	case sign == '*':
		result.number = x * y
	case y == 0:
		e.failed = e.failed || postgres
		return value{}
	case sign == '%' && result.kind == decimal:
		result.number = tidy(x-float64(y*math.Trunc(tidy(x/y, x/y))), x)
	case sign == '%':
		result.number = math.Mod(x, y)
	case result.kind == integer:
		result.number = math.Trunc(x / y)
	default:
		result.number = x / y
	}
	if result.kind == decimal && (sign == '+' || sign == '-') {
		result.number = tidy(result.number, max(math.Abs(x), math.Abs(y)))
	} else if result.kind == decimal {
		result.number = tidy(result.number, result.number)
	} else if math.IsNaN(result.number) {
		return value{}
	}
	return result
}

// tidy rounds a result to the 14 digits that a number of some size has, so that 0.1 + 0.2 is 0.3.
func tidy(v, size float64) float64 {
	places := 14
	for size = math.Abs(size); size >= 1 && places > 0; size /= 10 {
		places--
	}
	return roundTo(v, places)
}

// roundTo rounds the binary value to some decimal places.
func roundTo(v float64, places int) float64 {
	var room [32]byte
	if math.Abs(v) < 1<<52 {
		v, _ = strconv.ParseFloat(string(strconv.AppendFloat(room[:0], v, 'f', places, 64)), 64)
	}
	return v
}
