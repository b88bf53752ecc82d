package arrow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// A tensorShape is the metadata of Arrow's extension type of tensors.
type tensorShape struct {
	Shape       []int `json:"shape"`
	Permutation []int `json:"permutation,omitempty"`
}

var elementTypes = map[table.Element]arrow.DataType{
	table.Float32: arrow.PrimitiveTypes.Float32, table.Float64: arrow.PrimitiveTypes.Float64, table.Int8: arrow.PrimitiveTypes.Int8,
}

func tensorField(s *table.Schema) arrow.Field {
	shape, _ := json.Marshal(tensorShape{Shape: s.Shape}) // it cannot fail
	return arrow.Field{
		Name: "x", Type: arrow.FixedSizeListOf(int32(s.Width()), elementTypes[s.Element]),
		Metadata: arrow.NewMetadata([]string{extensionName, extensionMetadata}, []string{"arrow.fixed_shape_tensor", string(shape)}),
	}
}

var dtypeCodes = map[arrow.Type]string{
	arrow.FLOAT16: "f2", arrow.FLOAT32: "f4", arrow.FLOAT64: "f8",
	arrow.INT8: "i1", arrow.INT16: "i2", arrow.INT32: "i4", arrow.INT64: "i8",
	arrow.UINT8: "u1", arrow.UINT16: "u2", arrow.UINT32: "u4", arrow.UINT64: "u8",
}

// tensors are a sheet's only column, of lists of one size, read as points.
type tensors struct {
	sheet  *sheet
	schema *table.Schema
	dtype  typed.Dtype
	holes  bool
}

func newTensors(s *sheet, list *arrow.FixedSizeListType, o *table.ReadOptions) (table.Source, error) {
	field, tensor := s.schema.Field(0), tensorShape{Shape: []int{int(list.Len())}}
	if text, ok := field.Metadata.GetValue(extensionMetadata); ok {
		if err := guard(func() error { return json.Unmarshal([]byte(text), &tensor) }); err != nil {
			return nil, err
		}
	}
	dtype, ok := typed.Dtypes[dtypeCodes[list.Elem().ID()]]
	if !ok {
		return nil, fmt.Errorf("column %q holds lists of type %s, and points hold only numbers", field.Name, list.Elem().Name())
	}
	schema := table.PointSchema(dtype.Element, tensor.Shape, nil)
	switch err := schema.Validate(); {
	case err != nil:
		return nil, err
	case schema.Width() != int(list.Len()):
		return nil, fmt.Errorf("column %q has lists of %d numbers for tensors of shape %v", field.Name, list.Len(), tensor.Shape)
	case !slices.IsSorted(tensor.Permutation):
		return nil, fmt.Errorf("column %q holds tensors with permuted axes: store them in row-major order", field.Name)
	case len(o.Types)+len(o.Drop) > 0:
		return nil, advice.Errorf("a column of tensors holds points, to which %s and %s do not apply", advice.Field("Types"), advice.Field("Drop"))
	case s.rows == 0:
		return nil, advice.Mark(table.ErrEmpty, errors.New("the column of tensors has no rows"))
	case s.rows > input.MaxCells/schema.Width():
		return nil, input.ErrTooMany
	}
	return tensors{s, schema, dtype, o.Holes}, nil
}

func (t tensors) Read(ctx context.Context) (*table.Frame, error) {
	var parts [][]byte
	blanks := 0
	err := guard(func() error {
		for _, batch := range t.sheet.batches {
			if batch.NumRows() > 0 {
				lists := batch.Column(0).(*array.FixedSizeList)
				numbers, size := lists.ListValues(), int(batch.NumRows())*t.schema.Width()*t.dtype.Size
				blanks, parts = blanks+lists.NullN()+numbers.NullN(), append(parts, numbers.Data().Buffers()[1].Bytes()[:size])
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case blanks > 0:
		return nil, errors.New("points cannot have blanks, and the column of tensors has nulls")
	}
	return t.dtype.Points(t.schema, slices.Concat(parts...), t.holes)
}
