package table

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/ebb-sampler/ebb/internal/portable"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// AppendJSON appends one row as a JSON object, with null for a blank. A point
// without names is {"x": [...]}, its numbers in row-major order.
func (f *Frame) AppendJSON(b []byte, row int) []byte {
	s := f.Schema
	width := s.Width()
	if len(s.Columns) == 0 {
		b = append(b, `{"x":[`...)
		for k := row * width; k < (row+1)*width; k++ {
			b = append(f.appendJSONElement(b, k), ',')
		}
		return append(b[:len(b)-1], "]}"...)
	}
	b = append(b, '{')
	for j := range s.Columns {
		b = append(appendJSONString(b, s.Columns[j].Name), ':')
		if s.IsPoints() {
			b = f.appendJSONElement(b, row*width+j)
		} else {
			b = s.Columns[j].appendJSON(b, f.columns[j].At(row))
		}
		b = append(b, ',')
	}
	return append(b[:len(b)-1], '}')
}

func (f *Frame) appendJSONElement(b []byte, k int) []byte {
	if v := f.element(k); !portable.Finite(v) {
		return append(b, "null"...)
	}
	return f.appendElement(b, k)
}

func (c *Column) appendJSON(b []byte, v float64) []byte {
	switch {
	case scalar.IsBlank(v):
		return append(b, "null"...)
	case c.IsNumber() && c.Kind != Duration && !c.Quoted:
		return c.appendNumber(b, v)
	case c.IsTruth():
		return append(b, strings.ToLower(c.Levels[int(v)])...)
	case c.Numeric && (c.Kind == Category || c.Kind == Identifier):
		return c.AppendCell(b, v)
	case c.HasLevels():
		return appendJSONString(b, c.Levels[int(v)])
	}
	return appendJSONString(b, c.Format(v))
}

// IsTruth reports whether the levels are true and false by name, and so are
// booleans in a format with types. Yes and no stay text.
func (c *Column) IsTruth() bool {
	for _, level := range c.Levels {
		if lower := strings.ToLower(level); lower != "true" && lower != "false" {
			return false
		}
	}
	return len(c.Levels) > 0
}

func appendJSONString(b []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(b, '"'), text...), '"')
	}
	buffer := bytes.NewBuffer(b)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string into a buffer cannot fail
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
