package sqlcheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// A node is an expression.
type node struct {
	eval    func(e *evaluation) value
	column  *Column // if it is one, or has a type as one does
	literal *string // if it is a string
}

func constant(v value) node { return node{eval: func(*evaluation) value { return v }} }

func stringNode(s string) node {
	return node{eval: func(e *evaluation) value { return e.literal(s) }, literal: &s}
}

// A parser keeps its first error, and has no tokens after that.
type parser struct {
	tokens   sqltext.Tokens
	postgres bool
	columns  []Column
	used     []int
	depth    int
	err      error
}

func (p *parser) fail(err error) node {
	p.err, p.tokens = cmp.Or(p.err, err), nil
	return constant(value{})
}

func (p *parser) unexpected() node {
	if len(p.tokens) == 0 {
		return p.fail(errors.New("it ends too soon"))
	}
	return p.fail(fmt.Errorf("%q is not understood there", wording.Clip(p.tokens[0].Text)))
}

// take passes over some words in a row, if they are next.
func (p *parser) take(words ...string) bool {
	for k, word := range words {
		if !p.tokens.At(k).Is(word) {
			return false
		}
	}
	p.tokens = p.tokens[len(words):]
	return true
}

func (p *parser) need(words ...string) {
	if !p.take(words...) {
		p.unexpected()
	}
}

// How tightly the operators bind in SQLite. PostgreSQL prints every parenthesis.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsEqual
	bindsLess
	bindsSum
	bindsProduct
	bindsJoin
	bindsSign
)

var bindings = map[string]int{
	"or": bindsOr, "and": bindsAnd,
	"=": bindsEqual, "==": bindsEqual, "<>": bindsEqual, "!=": bindsEqual, "is": bindsEqual, "isnull": bindsEqual, "notnull": bindsEqual,
	"not": bindsEqual, "in": bindsEqual, "between": bindsEqual, "like": bindsEqual, "glob": bindsEqual,
	"~~": bindsEqual, "!~~": bindsEqual, "~~*": bindsEqual, "!~~*": bindsEqual, "~": bindsEqual, "!~": bindsEqual, "~*": bindsEqual, "!~*": bindsEqual,
	"<": bindsLess, "<=": bindsLess, ">": bindsLess, ">=": bindsLess,
	"+": bindsSum, "-": bindsSum, "*": bindsProduct, "/": bindsProduct, "%": bindsProduct, "||": bindsJoin,
	"::": bindsSign + 1,
}

// expression reads up to an operator that binds no more tightly than above.
func (p *parser) expression(above int) node {
	const deepest = 200
	if p.depth++; p.depth > deepest {
		return p.fail(errors.New("it is nested too deeply"))
	}
	left := p.operand()
	for {
		next := p.tokens.At(0)
		word := strings.ToLower(next.Text)
		if bindings[word] <= above || !next.Is(word) {
			break
		}
		p.tokens = p.tokens[1:]
		left = p.operator(left, word)
	}
	p.depth--
	return left
}

func (p *parser) operator(left node, word string) node {
	binding := bindings[word]
	switch word {
	case "or", "and":
		return connect(word == "or", left, p.expression(binding))
	case "::":
		return p.cast(left)
	case "+", "-", "*", "/", "%":
		return p.calculate(word[0], left, p.expression(binding))
	case "||":
		return p.call(word, []node{left, p.expression(binding)})
	case "is":
		return p.is(left)
	case "isnull":
		return p.same(left, constant(value{}))
	case "notnull":
		return not(p.same(left, constant(value{})))
	case "not":
		if p.take("null") {
			return p.operator(left, "notnull")
		}
		for _, word := range []string{"in", "between", "like", "glob"} {
			if p.take(word) {
				return not(p.operator(left, word))
			}
		}
		return p.unexpected()
	case "in":
		p.need("(")
		return p.among(true, "=", left, p.list(")"))
	case "between":
		low := p.expression(bindsNot)
		p.need("and")
		return connect(false, p.compare(">=", left, low), p.compare("<=", left, p.expression(binding)))
	}
	if some := p.take("any", "("); some || p.take("all", "(") {
		items := p.array()
		p.need(")")
		return p.among(some, word, left, items)
	}
	return p.compare(word, left, p.expression(binding))
}

func (p *parser) operand() node {
	switch next := p.tokens.At(0); {
	case p.take("("):
		inside := p.expression(0)
		p.need(")")
		return inside
	case p.take("not"):
		return not(p.expression(bindsNot))
	case p.take("-"):
		return p.calculate('-', constant(integerOf(0)), p.expression(bindsSign))
	case p.take("+"):
		return node{eval: p.expression(bindsSign).eval}
	case p.take("null"):
		return constant(value{})
	case p.take("case"):
		return p.choice()
	case p.take("cast", "("):
		inside := p.expression(0)
		p.need("as")
		inside = p.cast(inside)
		p.need(")")
		return inside
	case next.Kind == sqltext.String:
		p.tokens = p.tokens[1:]
		return stringNode(next.Text)
	case next.Kind == sqltext.Number:
		v, ok := parseNumber(next.Text, p.postgres)
		if !ok {
			return p.unexpected()
		}
		p.tokens = p.tokens[1:]
		return constant(v)
	case next.Kind == sqltext.Sign:
		return p.unexpected()
	case p.tokens.At(1).Is("("):
		p.tokens = p.tokens[2:]
		return p.function(strings.ToLower(next.Text))
	}
	return p.name()
}

// name reads a column, or a word that is none.
func (p *parser) name() node {
	next := p.tokens[0]
	j := slices.IndexFunc(p.columns, func(c Column) bool { return c.Name == next.Text })
	if j < 0 {
		j = slices.IndexFunc(p.columns, func(c Column) bool { return next.Names(c.Name) })
	}
	switch {
	case j < 0 && next.Is("true", "false"):
		p.tokens = p.tokens[1:]
		return constant(truth(next.Is("true")))
	case j < 0 && next.Kind == sqltext.Name && !p.postgres: // SQLite then takes it for a string
		p.tokens = p.tokens[1:]
		return stringNode(next.Text)
	case j < 0:
		return p.unexpected()
	}
	p.tokens, p.used = p.tokens[1:], append(p.used, j)
	column, postgres := &p.columns[j], p.postgres
	if column.Storage == Opaque && (!p.tokens.At(0).Is("is") || !p.tokens.At(1).Is("null") && !p.tokens.At(2).Is("null")) {
		return p.fail(fmt.Errorf("column %q is of a type that cannot be worked with", column.Name))
	}
	return node{eval: func(e *evaluation) value { return e.cell(j, column, postgres) }, column: column}
}

// list reads expressions between commas, and the sign that ends them.
func (p *parser) list(end string) (items []node) {
	if p.take(end) {
		return nil
	}
	for more := true; more; more = p.take(",") {
		items = append(items, p.expression(0))
	}
	p.need(end)
	return items
}

// array reads ARRAY[…], with any parentheses and casts around it.
func (p *parser) array() (items []node) {
	open := 0
	for p.take("(") {
		open++
	}
	p.need("array", "[")
	for items = p.list("]"); p.err == nil; {
		if p.take("::") {
			name, size := p.typeName()
			for k := range items {
				items[k] = p.convert(items[k], name, size)
			}
			p.need("[", "]")
		} else if open--; open < 0 {
			break
		} else {
			p.need(")")
		}
	}
	return items
}
