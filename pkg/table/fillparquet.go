package table

import (
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// copyParquet writes the file's own values, in its own types.
func (f *filler) copyParquet(w io.Writer) error {
	p := f.file.sheet.(*parquetSheet)
	root := orderedGroup{Group: parquet.Group{}, fields: slices.Clone(p.file.Schema().Fields())}
	options := []parquet.WriterOption{parquet.MaxRowsPerRowGroup(int64(groupCells / len(p.fields)))}
	if f.draws > 1 {
		root.fields = append(root.fields, parquet.Group{f.drawName(): parquet.Int(64)}.Fields()...)
	}
	for _, entry := range p.file.Metadata().KeyValueMetadata {
		if f.draws == 1 { // they describe the columns as they were
			options = append(options, parquet.KeyValueMetadata(entry.Key, entry.Value))
		}
	}
	out := newParquetFile(w, parquet.NewSchema(p.file.Schema().Name(), root), options...)
	for draw := 1; draw <= f.draws; draw++ {
		err := p.rows(func(row parquet.Row, number int) error {
			i := 0 // blanks and values both come in the order of the fields
			err := f.eachBlank(number-1, func(c *gapColumn, v float64) {
				for p.fields[row[i].Column()] != c.inFile {
					i++
				}
				defined := 0
				if root.fields[c.inFile].Optional() {
					defined = 1
				}
				row[i] = p.types[c.inFile].value(&c.spelled, v).Level(0, defined, row[i].Column())
			})
			if err != nil {
				return err
			}
			if f.draws > 1 {
				row = append(row, parquet.Int64Value(int64(draw)).Level(0, 0, len(p.fields)))
			}
			_, err = out.WriteRows([]parquet.Row{row})
			return err
		})
		if err != nil {
			return err
		}
	}
	return out.Close()
}
