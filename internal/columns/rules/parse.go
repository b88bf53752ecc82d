package rules

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
)

// maxRuleBytes bounds the text of a stated rule.
const maxRuleBytes = 4096

var (
	numberToken = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	notName     = regexp.MustCompile(`^(max|min)\(|` + numberToken.String())
	wordToken   = regexp.MustCompile(`^[\pL\pN_.]+`)
)

// A parser reads a stated rule:
//
//	rule    = sum ("<" | "<=" | "=" | ">=" | ">") sum
//	sum     = product {("+" | "-") product}
//	product = factor {("*" | "/") factor}
//	factor  = name | number | "-" factor | "(" sum ")" | ("max(" | "min(") sum {"," sum} ")"
//
// One side is a single column. A name is written as it is, or in double quotes.
type parser struct {
	rest    string
	columns []table.Column
	depth   int
}

// parse returns a rule that is ready to judge rows.
func parse(text string, columns []table.Column) (*entry, error) {
	if len(text) > maxRuleBytes {
		return nil, fmt.Errorf("it is longer than %d bytes", maxRuleBytes)
	}
	p := &parser{rest: text, columns: columns}
	left, err := p.sum()
	if err != nil {
		return nil, err
	}
	relation := p.take("<=", ">=", "==", "<", ">", "=")
	if relation == "" {
		return nil, p.expected("<, <=, =, >= or >")
	}
	right, err := p.sum()
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(p.rest) != "" {
		return nil, p.expected("the end")
	}
	e, err := relate(left, relation, right)
	if err != nil {
		return nil, err
	}
	return e, e.ready(columns)
}

// relate makes an order of two columns, and a formula of anything else.
func relate(left expression, relation string, right expression) (*entry, error) {
	isColumn := func(e expression) bool { return len(e) == 1 && e[0].Op == cellOf }
	if !isColumn(left) || isColumn(right) && relation[0] == '>' {
		left, right, relation = right, left, strings.NewReplacer("<", ">", ">", "<").Replace(relation)
	}
	switch {
	case !isColumn(left):
		return nil, errors.New("one side must be a single column")
	case relation[0] == '=':
		return &entry{Formula: &formula{Result: left[0].Column, Of: right, Fit: nearest}}, nil
	case isColumn(right):
		return &entry{Order: &order{Low: left[0].Column, High: right[0].Column, Strict: relation == "<"}}, nil
	}
	return &entry{Formula: &formula{Result: left[0].Column, Of: right, Fit: fit(relation)}}, nil
}

// take reads the first of some symbols that comes next, and returns it.
func (p *parser) take(symbols ...string) string {
	p.rest = strings.TrimSpace(p.rest)
	k := slices.IndexFunc(symbols, func(symbol string) bool { return strings.HasPrefix(p.rest, symbol) })
	if k < 0 {
		return ""
	}
	p.rest = p.rest[len(symbols[k]):]
	return symbols[k]
}

func (p *parser) expected(what string) error {
	if p.rest == "" {
		return fmt.Errorf("it ends where %s should follow", what)
	}
	return fmt.Errorf("%s should stand at %.20q", what, p.rest)
}

func (p *parser) sum() (expression, error) {
	return p.chain(p.product, map[string]operation{"+": '+', "-": '-'})
}

func (p *parser) product() (expression, error) {
	return p.chain(p.factor, map[string]operation{"*": '*', "/": '/'})
}

// chain reads operands joined by some operations, from left to right.
func (p *parser) chain(operand func() (expression, error), operations map[string]operation) (expression, error) {
	left, err := operand()
	for err == nil {
		symbol := p.take(slices.Collect(maps.Keys(operations))...)
		if symbol == "" {
			break
		}
		var right expression
		right, err = operand()
		left = left.with(operations[symbol], right)
	}
	return left, err
}

func (p *parser) factor() (expression, error) {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		return nil, errors.New("it has too many brackets")
	}
	p.take()
	if column := p.longestName(); column >= 0 {
		return cell(column), nil
	}
	switch p.take("(", "max(", "min(", "-") {
	case "(":
		return p.closed(p.sum())
	case "max(":
		return p.closed(p.chain(p.sum, map[string]operation{",": greater}))
	case "min(":
		return p.closed(p.chain(p.sum, map[string]operation{",": lesser}))
	case "-":
		inner, err := p.factor()
		if len(inner) == 1 && inner[0].Op == constant {
			return number(-inner[0].Value), err
		}
		return number(-1).with('*', inner), err
	}
	return p.leaf()
}

// closed reads the bracket that ends an expression.
func (p *parser) closed(inner expression, err error) (expression, error) {
	if err == nil && p.take(")") == "" {
		return nil, p.expected(`")"`)
	}
	return inner, err
}

// longestName reads the longest name of a column that comes next, and returns the column or −1.
// So a name may have spaces and brackets without quotes. A number is never a name, and nor is a function.
func (p *parser) longestName() int {
	best, length := -1, len(notName.FindString(p.rest))
	for j := range p.columns {
		name := p.columns[j].Name
		if after, ok := strings.CutPrefix(p.rest, name); ok && len(name) > length && !wordToken.MatchString(after) {
			best, length = j, len(name)
		}
	}
	if best >= 0 {
		p.rest = p.rest[length:]
	}
	return best
}

// leaf reads a number or a quoted name.
func (p *parser) leaf() (expression, error) {
	if digits := numberToken.FindString(p.rest); digits != "" {
		v, _ := strconv.ParseFloat(digits, 64)
		if math.IsInf(v, 0) {
			return nil, fmt.Errorf("%.20s is too large", digits)
		}
		p.rest = p.rest[len(digits):]
		return number(v), nil
	}
	name := wordToken.FindString(p.rest)
	if quoted, err := strconv.QuotedPrefix(p.rest); err == nil {
		name, _ = strconv.Unquote(quoted)
		p.rest = p.rest[len(quoted):]
		if j := slices.IndexFunc(p.columns, func(c table.Column) bool { return c.Name == name }); j >= 0 {
			return cell(j), nil
		}
	}
	if name == "" {
		return nil, p.expected("a column or a number")
	}
	return nil, fmt.Errorf("%w: %.60q", table.ErrUnknownColumn, name)
}
