package sqlcheck

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/database/internal/sqltext"
)

// typeName reads a type, and the numbers after it.
func (p *parser) typeName() (name string, size []int) {
	for more := true; more; more = p.take(".") { // after its schema
		next := p.tokens.At(0)
		if next.Kind != sqltext.Word && next.Kind != sqltext.Name {
			p.unexpected()
			return "", nil
		}
		name, p.tokens = strings.ToLower(next.Text), p.tokens[1:]
	}
	_ = p.take("varying") || p.take("precision")
	for more := p.take("("); more; more = p.take(",") {
		n, err := strconv.Atoi(p.tokens.At(0).Text)
		if err != nil {
			p.unexpected()
			return "", nil
		}
		size, p.tokens = append(size, n), p.tokens[1:]
	}
	if size != nil {
		p.need(")")
	}
	_ = p.take("with", "time", "zone") || p.take("without", "time", "zone")
	return name, size
}

func (p *parser) cast(n node) node {
	name, size := p.typeName()
	return p.convert(n, name, size)
}

var storageOfType = map[string]Storage{
	"text": AsText, "character": AsText, "varchar": AsText, "char": AsText, "bpchar": AsText, "name": AsText, "uuid": AsText,
	"integer": AsInteger, "int": AsInteger, "bigint": AsInteger, "smallint": AsInteger, "boolean": AsTruth,
	"real": AsFloat, "double": AsFloat, "float": AsFloat, "numeric": AsNumber, "decimal": AsNumber,
}

func (p *parser) convert(n node, name string, size []int) node {
	storage, known := storageOfType[name]
	isTime := slices.Contains([]string{"date", "time", "timestamp", "interval"}, name) && p.postgres
	postgres := p.postgres
	switch {
	case isTime && n.literal != nil:
		return p.timeLiteral(*n.literal, name)
	case isTime && name == "date":
		return p.call("date", []node{n})
	case isTime && name == "timestamp":
		return p.calculate('+', n, constant(value{kind: seconds}))
	case n.literal != nil && postgres && storage == AsTruth:
		return constant(truth(isYes(*n.literal)))
	case n.literal != nil && postgres && (storage == AsText || !known && slices.ContainsFunc(p.columns, func(c Column) bool { return slices.Contains(c.Order, *n.literal) })):
		return n
	case !known:
		return p.fail(fmt.Errorf("the type %q is not understood", wording.Clip(name)))
	}
	column, places := &Column{Storage: storage}, append(size, 0, 0)[1]
	if n.column != nil {
		column.Collation = n.column.Collation
	}
	return node{column: column, eval: func(e *evaluation) value {
		v := n.eval(e)
		if v.kind == null {
			return v
		} else if storage == AsText {
			return e.asText(v)
		}
		number, whole := e.numeric(v)
		e.failed = e.failed || postgres && !whole
		switch x := number.number; {
		case storage == AsInteger && !postgres:
			return integerOf(math.Trunc(x))
		case storage == AsInteger && number.kind == float:
			return integerOf(math.RoundToEven(x))
		case storage == AsTruth && postgres:
			return truth(x != 0)
		case storage == AsNumber && postgres && len(size) > 0:
			return rounded(value{kind: decimal, number: x}, places)
		case !postgres && storage != AsFloat && v.kind != text:
			return v
		}
		return stored(number.number, storage, postgres)
	}}
}

// interval matches the literals whose length is fixed: not months or years.
var interval = lazy.Regexp(`^(?:(-?\d+) days? ?)?(?:([-+]?)(\d+):(\d\d):(\d\d(?:\.\d+)?))?$`)

func (p *parser) timeLiteral(literal, name string) node {
	if parts := interval().FindStringSubmatch(literal); parts != nil && (name == "interval" || name == "time") {
		number := func(k int) float64 {
			v, _ := strconv.ParseFloat(cmp.Or(parts[k], "0"), 64) // the pattern has checked it
			return v
		}
		clock := float64(3600*number(3)) + float64(60*number(4)) + number(5)
		if parts[2] == "-" {
			clock = -clock
		}
		return constant(value{kind: seconds, number: float64(86400*number(1)) + clock})
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.DateTime + "-07", time.DateTime + "-07:00"} {
		if t, err := time.Parse(layout, literal); err == nil {
			v := value{kind: seconds, number: float64(t.UnixMicro()) / 1e6}
			if name == "date" {
				v.kind = day
			}
			return constant(v)
		}
	}
	return p.fail(fmt.Errorf("the %s %q is not understood", name, wording.Clip(literal)))
}
