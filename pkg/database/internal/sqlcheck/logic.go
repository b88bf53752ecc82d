package sqlcheck

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// connect returns the OR of some nodes, or else their AND.
func connect(or bool, nodes ...node) node {
	return node{eval: func(e *evaluation) value {
		result := truth(!or)
		for _, n := range nodes {
			if v := n.eval(e); v.kind == null {
				result = v
			} else if e.isTrue(v) == or {
				return truth(or)
			}
		}
		return result
	}}
}

func not(n node) node {
	return node{eval: func(e *evaluation) value {
		if v := n.eval(e); v.kind != null {
			return truth(!e.isTrue(v))
		}
		return value{}
	}}
}

func (p *parser) calculate(sign byte, left, right node) node {
	postgres := p.postgres
	return node{eval: func(e *evaluation) value { return e.arithmetic(sign, left.eval(e), right.eval(e), postgres) }}
}

// outcomes says whether a comparison holds when its left side is less, equal and greater.
var outcomes = map[string][3]bool{
	"=": {1: true}, "==": {1: true}, "<>": {true, false, true}, "!=": {true, false, true},
	"<": {true}, "<=": {true, true}, ">": {2: true}, ">=": {false, true, true},
}

func (p *parser) compare(sign string, left, right node) node {
	outcome, ok := outcomes[sign]
	if !ok {
		return p.match(sign, left, right)
	}
	if outcome[0] != outcome[2] && (left.column != nil && left.column.Order != nil || right.column != nil && right.column.Order != nil) {
		left, right = ranked(left, right), ranked(right, left)
	}
	order := ordering(left, right)
	return node{eval: func(e *evaluation) value {
		a, b := left.eval(e), right.eval(e)
		if a.kind == null || b.kind == null {
			return value{}
		}
		return truth(outcome[1+order(e, a, b)])
	}}
}

// ranked returns the place of n's value in the enum that it or the other node is of.
func ranked(n, other node) node {
	if n.column != nil && n.column.Order != nil {
		other = n
	}
	order := other.column.Order
	return node{column: other.column, eval: func(e *evaluation) value {
		v := n.eval(e)
		if v.kind == null {
			return v
		}
		return integerOf(float64(slices.IndexFunc(order, func(s string) bool { return s == string(e.bytes(v)) })))
	}}
}

// ordering converts two values before it compares them, as in section 4.2 of "Datatypes In SQLite".
func ordering(left, right node) func(e *evaluation, a, b value) int {
	var numbers, texts bool
	collation := ""
	for _, n := range []node{right, left} {
		if c := n.column; c != nil && c.Order == nil {
			numbers, collation = numbers || c.Storage != AsText && c.Storage != AsIs, strings.ToUpper(c.Collation)
			texts = c.Storage == AsText && (left.column == nil || right.column == nil)
		}
	}
	convert := func(e *evaluation, v value) value {
		if texts {
			return e.asText(v)
		} else if n, ok := e.numeric(v); numbers && ok {
			return n
		}
		return v
	}
	return func(e *evaluation, a, b value) int { return e.order(convert(e, a), convert(e, b), collation) }
}

// among compares a node with each of a list, of which some or all must agree.
func (p *parser) among(some bool, sign string, left node, items []node) node {
	for k, item := range items {
		item.column = nil
		items[k] = p.compare(sign, left, item)
	}
	return connect(some, items...)
}

// same is like =, and takes NULL for a value.
func (p *parser) same(left, right node) node {
	order := ordering(left, right)
	return node{eval: func(e *evaluation) value {
		a, b := left.eval(e), right.eval(e)
		if a.kind == null || b.kind == null {
			return truth(a.kind == b.kind)
		}
		return truth(order(e, a, b) == 0)
	}}
}

// is reads what follows IS.
func (p *parser) is(left node) (n node) {
	negated := p.take("not")
	if p.take("distinct", "from") {
		negated = !negated
	}
	switch next := p.tokens.At(0); {
	case next.Is("true", "false") && bindings[strings.ToLower(p.tokens.At(1).Text)] <= bindsEqual:
		p.tokens = p.tokens[1:]
		n = p.same(not(left), constant(truth(next.Is("false"))))
	case p.postgres && p.take("unknown"):
		n = p.same(left, constant(value{}))
	default:
		n = p.same(left, p.expression(bindsEqual))
	}
	if negated {
		return not(n)
	}
	return n
}

// choice reads what follows CASE.
func (p *parser) choice() node {
	var subject *node
	if !p.tokens.At(0).Is("when") {
		subject = new(p.expression(0))
	}
	var conditions, results []node
	for p.take("when") {
		condition := p.expression(0)
		if subject != nil {
			condition = p.compare("=", *subject, condition)
		}
		p.need("then")
		conditions, results = append(conditions, condition), append(results, p.expression(0))
	}
	otherwise := constant(value{})
	if p.take("else") {
		otherwise = p.expression(0)
	}
	p.need("end")
	return node{eval: func(e *evaluation) value {
		for k, condition := range conditions {
			if e.isTrue(condition.eval(e)) {
				return results[k].eval(e)
			}
		}
		return otherwise.eval(e)
	}}
}

// match applies LIKE, GLOB or one of PostgreSQL's signs for a pattern.
func (p *parser) match(sign string, left, pattern node) node {
	if pattern.literal == nil {
		return p.fail(errors.New("its pattern is not a string"))
	}
	escape := ""
	if p.postgres {
		escape = `\`
	} else if sign == "like" && p.tokens.At(1).Kind == sqltext.String && p.take("escape") {
		escape, p.tokens = p.tokens[0].Text, p.tokens[1:]
	}
	sign, negated := strings.CutPrefix(sign, "!")
	compiled, err := compile(sign, *pattern.literal, escape)
	if err != nil {
		return p.fail(fmt.Errorf("its pattern is not understood: %w", err))
	}
	return node{eval: func(e *evaluation) value {
		if v := left.eval(e); v.kind != null {
			return truth(compiled.Match(e.bytes(v)) != negated)
		}
		return value{}
	}}
}
