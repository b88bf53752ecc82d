package rules

import (
	"errors"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// Limits on an expression.
const (
	maxNodes = 512
	maxDepth = 8
)

// An expression is arithmetic on cells, in postfix order.
type expression []node

// A node is a column, a constant, or an operation on the two values before it.
type node struct {
	Op     operation `json:"op"`
	Column int       `json:"column,omitempty"`
	Value  float64   `json:"value,omitempty"`

	left int // the place of an operation's first operand; its second is just before it
	// The true value of a column lies within a margin of its cell, and a share of its size.
	margin, share float64
}

// An operation is one of + - * /, the greater or lesser of two values, or one of the leaves.
type operation byte

const (
	cellOf   operation = 'x'
	constant operation = 'k'
	greater  operation = '>'
	lesser   operation = '<'
)

func (o operation) MarshalText() ([]byte, error) { return []byte{byte(o)}, nil }

func (o *operation) UnmarshalText(text []byte) error {
	if len(text) != 1 {
		return errors.New("a formula has an unknown operation")
	}
	*o = operation(text[0])
	return nil
}

func cell(column int) expression  { return expression{{Op: cellOf, Column: column}} }
func number(v float64) expression { return expression{{Op: constant, Value: v}} }

// with returns e op other.
func (e expression) with(op operation, other expression) expression {
	return slices.Concat(e, other, expression{{Op: op}})
}

// substitute returns the expression with another in the place of a column.
func (e expression) substitute(column int, by expression) (result expression) {
	for _, n := range e {
		if n.Op == cellOf && n.Column == column {
			result = append(result, by...)
		} else {
			result = append(result, n)
		}
	}
	return result
}

// part returns the operand that ends at node k of a linked expression.
func (e expression) part(k int) expression {
	first := k
	for e[first].Op != cellOf && e[first].Op != constant {
		first = e[first].left
	}
	return e[first : k+1]
}

func (e expression) equals(other expression) bool {
	return slices.EqualFunc(e, other, func(a, b node) bool { return a.Op == b.Op && a.Column == b.Column && a.Value == b.Value })
}

// link checks the expression's form, and joins each operation to its operands.
func (e expression) link() error {
	var stack []int
	for k := range e {
		switch e[k].Op {
		case cellOf, constant:
			stack = append(stack, k)
		case '+', '-', '*', '/', greater, lesser:
			if len(stack) < 2 {
				return errors.New("a formula lacks an operand")
			}
			stack = stack[:len(stack)-1]
			e[k].left, stack[len(stack)-1] = stack[len(stack)-1], k
		default:
			return errors.New("a formula has an unknown operation")
		}
		if len(stack) > maxDepth || k >= maxNodes {
			return errors.New("the formula is too long, or has too many brackets")
		}
	}
	if len(stack) != 1 {
		return errors.New("a formula lacks an operation")
	}
	return nil
}

// columns lists the columns in the order of their first use.
func (e expression) columns() []int {
	var columns []int
	for _, n := range e {
		if n.Op == cellOf && !slices.Contains(columns, n.Column) {
			columns = append(columns, n.Column)
		}
	}
	return columns
}

// isSum reports whether the expression neither multiplies nor divides.
func (e expression) isSum() bool {
	return !slices.ContainsFunc(e, func(n node) bool { return n.Op == '*' || n.Op == '/' })
}

// value computes the expression for a row, and returns the largest size of a value on
// the way, to which its error is in proportion. A division by 0 gives NaN.
func (e expression) value(row []float64) (v, size float64) {
	var stack [maxDepth]float64
	top := -1
	for k := range e {
		switch n := &e[k]; n.Op {
		case cellOf:
			v, top = row[n.Column], top+1
		case constant:
			v, top = n.Value, top+1
		case '+':
			v, top = stack[top-1]+v, top-1
		case '-':
			v, top = stack[top-1]-v, top-1
		case '*':
			v, top = float64(stack[top-1]*v), top-1
		case greater:
			v, top = max(stack[top-1], v), top-1
		case lesser:
			v, top = min(stack[top-1], v), top-1
		default:
			if v == 0 {
				return math.NaN(), 0
			}
			v, top = stack[top-1]/v, top-1
		}
		stack[top] = v
		if math.Abs(v) > size {
			size = math.Abs(v)
		}
	}
	return v, size
}

// bounds is value for cells that are known only to their margins.
func (e expression) bounds(row []float64) span {
	var stack [maxDepth]span
	top := -1
	for k := range e {
		switch n := &e[k]; n.Op {
		case cellOf:
			top++
			stack[top] = span{row[n.Column], row[n.Column]}.widen(n.margin, n.share)
		case constant:
			top++
			stack[top] = span{n.Value, n.Value}
		default:
			top--
			stack[top] = n.Op.apply(stack[top], stack[top+1])
		}
	}
	return stack[0]
}

func (o operation) apply(a, b span) span {
	switch o {
	case '+':
		return a.plus(b)
	case '-':
		return a.minus(b)
	case '*':
		return a.times(b)
	case greater:
		return span{max(a.lo, b.lo), max(a.hi, b.hi)}
	case lesser:
		return span{min(a.lo, b.lo), min(a.hi, b.hi)}
	}
	return a.over(b)
}

// spell writes the expression as the parser reads it.
func (e expression) spell(columns []table.Column) string {
	text, _ := e.spellFrom(len(e)-1, columns)
	return text
}

// spellFrom also returns how tightly the text binds: 0 for a sum, 1 for a product, 2 for a leaf.
func (e expression) spellFrom(k int, columns []table.Column) (string, int) {
	n, rank := e[k], 0
	switch n.Op {
	case cellOf:
		return spellName(columns[n.Column].Name), 2
	case constant:
		return spellNumber(n.Value), 2
	case greater:
		return "max(" + e.spellOperands(k, columns) + ")", 2
	case lesser:
		return "min(" + e.spellOperands(k, columns) + ")", 2
	case '*', '/':
		rank = 1
	}
	left, leftRank := e.spellFrom(n.left, columns)
	right, rightRank := e.spellFrom(k-1, columns)
	if leftRank < rank {
		left = "(" + left + ")"
	}
	if rightRank < rank || rightRank == rank && (n.Op == '-' || n.Op == '/') {
		right = "(" + right + ")"
	}
	return left + " " + string(n.Op) + " " + right, rank
}

// spellOperands lists the operands of a run of one operation that ends at node k.
func (e expression) spellOperands(k int, columns []table.Column) string {
	last, _ := e.spellFrom(k-1, columns)
	if e[e[k].left].Op == e[k].Op {
		return e.spellOperands(e[k].left, columns) + ", " + last
	}
	first, _ := e.spellFrom(e[k].left, columns)
	return first + ", " + last
}
