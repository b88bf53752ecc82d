package arrow

import (
	"fmt"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// A pick is the values of an array from one index up to another.
type pick struct {
	values   arrow.Array
	from, to int
}

// join returns picks of one type as an array.
func join(picks []pick) (arrow.Array, error) {
	switch id := picks[0].values.DataType().ID(); {
	case len(picks) == 1 && picks[0].to-picks[0].from == picks[0].values.Len():
		return picks[0].values, nil
	case id == arrow.STRING_VIEW:
		return rebuild[string](picks), nil
	case id == arrow.BINARY_VIEW:
		return rebuild[[]byte](picks), nil
	}
	parts := make([]arrow.Array, len(picks))
	for i, p := range picks {
		parts[i] = array.NewSlice(p.values, int64(p.from), int64(p.to))
	}
	return array.Concatenate(parts, memory.DefaultAllocator)
}

// rebuild joins views, each slice of which would bring along all of its array's text.
func rebuild[T any](picks []pick) arrow.Array {
	b := array.NewBuilder(memory.DefaultAllocator, picks[0].values.DataType())
	for _, p := range picks {
		for i := p.from; i < p.to; i++ {
			if p.values.IsNull(i) {
				b.AppendNull()
			} else {
				b.(interface{ Append(T) }).Append(p.values.(interface{ Value(int) T }).Value(i))
			}
		}
	}
	return b.NewArray()
}

// recode returns one dictionary for the chunks of a column and for more values, which
// may be nil, and the indices of each in it. The levels that were there keep their order.
func recode(t *arrow.DictionaryType, chunks []arrow.Array, more arrow.Array) (dictionary arrow.Array, indices []arrow.Array, moreIndices arrow.Array, err error) {
	text, codes := typeOf(t.ValueType).appendText, map[string]string{}
	picks := []pick{{values: chunks[0].(*array.Dictionary).Dictionary()}}
	code := func(values arrow.Array, i int) string {
		if values.IsNull(i) {
			return array.NullValueStr
		}
		key := string(text(nil, values, i))
		if codes[key] == "" {
			codes[key], picks = strconv.Itoa(len(picks)-1), append(picks, pick{values, i, i + 1})
		}
		return codes[key]
	}
	b := array.NewBuilder(memory.DefaultAllocator, t.IndexType)
	add := func(code string) {
		if b.AppendValueFromString(code) != nil {
			err = fmt.Errorf("it would have more levels than indices of type %s can number", t.IndexType.Name())
		}
	}
	var levels []string
	var last arrow.ArrayData
	for _, chunk := range chunks {
		coded := chunk.(*array.Dictionary)
		if values := coded.Dictionary(); values.Data() != last {
			levels, last = levels[:0], values.Data()
			for k := range values.Len() {
				levels = append(levels, code(values, k))
			}
		}
		for i := range coded.Len() {
			if coded.IsNull(i) {
				b.AppendNull()
			} else {
				add(levels[coded.GetValueIndex(i)])
			}
		}
		indices = append(indices, b.NewArray())
	}
	for i := 0; more != nil && i < more.Len(); i++ {
		add(code(more, i))
	}
	if err == nil {
		dictionary, err = join(picks)
	}
	return dictionary, indices, b.NewArray(), err
}
