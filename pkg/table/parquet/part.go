package parquet

import (
	"fmt"
	"io"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ebb-sampler/ebb/pkg/table/arrow"
	"github.com/ebb-sampler/ebb/pkg/table/internal/infer"
	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// A part is one Parquet file.
type part struct {
	file     *parquet.File
	fields   []parquet.Field
	original []goarrow.Field // the fields in the writer's Arrow schema, or zero
	types    []fieldType     // of each field
	fieldOf  []int           // each leaf column

	name         string   // within a folder
	keys, values []string // that its path there gives to all its rows
}

func damage(step func() error) error { return input.Guard("Parquet file", step) }

func newPart(r io.ReaderAt, size int64) (*part, error) {
	f := &part{}
	var cause error
	err := damage(func() error {
		if f.file, cause = parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); cause != nil {
			return cause
		}
		return f.describe()
	})
	switch {
	case err != nil:
		return nil, explainFooter(r, cause, err)
	case len(f.fields) == 0:
		return nil, input.ErrEmpty
	}
	return f, f.checkFeatures()
}

func (f *part) describe() error {
	fields := f.file.Schema().Fields()
	f.original = make([]goarrow.Field, len(fields))
	if value, ok := f.file.Lookup(arrow.SchemaKey); ok {
		schema, err := arrow.DecodeSchema(value)
		if err != nil {
			return err
		}
		for j, field := range fields { // by name, as programs copy the schema of a file whose columns they change
			if found, ok := schema.FieldsByName(field.Name()); ok {
				f.original[j] = found[0]
			}
		}
	}
	elements := f.file.Metadata().Schema[1:]
	for j, field := range fields {
		if _, ok := elements[0].LogicalType.Value.(*format.Float16Type); ok {
			field = halfField{field}
		}
		f.fields, f.types = append(f.fields, field), append(f.types, typeOfField(field, f.original[j]))
		nodes, leaves := measure(field)
		for elements = elements[nodes:]; leaves > 0; leaves-- {
			f.fieldOf = append(f.fieldOf, j)
		}
	}
	return nil
}

func measure(node parquet.Node) (nodes, leaves int) {
	if node.Leaf() {
		return 1, 1
	}
	for _, field := range node.Fields() {
		n, l := measure(field)
		nodes, leaves = nodes+n, leaves+l
	}
	return nodes + 1, leaves
}

// A halfField has the annotation of a 16-bit float, which the library drops.
type halfField struct{ parquet.Field }

func (h halfField) Type() parquet.Type { return halfBytes{h.Field.Type()} }

type halfBytes struct{ parquet.Type }

func (halfBytes) LogicalType() *format.LogicalType {
	return &format.LogicalType{Value: &format.Float16Type{}}
}

func (f *part) heading() (h infer.Heading) {
	for j, t := range f.types {
		h.Names, h.Stored, h.Declared = append(h.Names, f.fields[j].Name()), append(h.Stored, t.stored), append(h.Declared, t.declared)
	}
	for _, key := range f.keys {
		h.Names, h.Stored, h.Declared = append(h.Names, key), append(h.Stored, infer.Untyped), append(h.Declared, infer.Declared{Levels: true})
	}
	return h
}

// blame names the part of a folder in an error.
func (f *part) blame(err error) error {
	if f.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", f.name, err)
}
