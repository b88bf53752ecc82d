package arrow_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/arrow"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func read(t *testing.T, data string) *table.Frame {
	t.Helper()
	source, err := arrow.NewSource(t.Context(), []byte(data), table.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	f, err := source.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func mixed() *table.Frame {
	blank := math.NaN()
	return table.NewFrame(&table.Schema{Columns: []table.Column{
		{Name: "x", Kind: table.Real, Decimals: 2},
		{Name: "n", Kind: table.Integer},
		{Name: "side", Kind: table.Category, Levels: []string{"east", "west"}},
		{Name: "ok", Kind: table.Boolean, Levels: []string{"false", "true"}},
		{Name: "day", Kind: table.Date, Layout: "2006-01-02", Tick: 86400},
		{Name: "clock", Kind: table.Date, Layout: "15:04:05", Tick: 1},
		{Name: "at", Kind: table.Date, Layout: "2006-01-02 15:04:05Z07:00", Tick: 1, Zone: "Europe/Zurich", Offset: 3600},
	}}, [][]float64{{1.25, blank, -3}, {7, -2, blank}, {1, blank, 0}, {blank, 0, 1}, {-86400, 0, blank}, {61, blank, 7200}, {1.7e9, 1.72e9, blank}}).
		Pick(slices.Repeat([]int{0, 1, 2}, 8))
}

func TestTablesComeBack(t *testing.T) {
	for _, format := range []formats.Format{formats.Arrow, formats.ArrowStream} {
		got := read(t, tabletest.Written(t, format, mixed()))
		if got, want := tabletest.Written(t, formats.CSV, got), tabletest.Written(t, formats.CSV, mixed()); got != want {
			t.Errorf("%s: got\n%swant\n%s", format, got, want)
		}
		if zone := got.Schema.Columns[6].Zone; zone != "Europe/Zurich" {
			t.Errorf("%s: the zone is %q", format, zone)
		}
	}
}

func TestPointsKeepTheirShapeAndAreNotHeldBack(t *testing.T) {
	points := table.NewPoints(table.PointSchema(table.Float32, []int{2, 1, 2}, nil), []float32{1, 2, 3, 4, 5, 6, 7, 0.1})
	var stream bytes.Buffer
	sink, err := arrow.NewSink(&stream, points.Schema)
	if err != nil {
		t.Fatal(err)
	}
	for i := range points.Rows {
		if err := sink.Write(t.Context(), points.Slice(i, i+1)); err != nil {
			t.Fatal(err)
		}
	}
	if got := read(t, stream.String()); !slices.Equal(got.Schema.Shape, points.Schema.Shape) || !slices.Equal(got.Float32, points.Float32) {
		t.Errorf("got %v of shape %v", got.Float32, got.Schema.Shape)
	}
}

// streamOf returns a stream of one column, given in JSON, in two batches.
func streamOf(t testing.TB, dataType goarrow.DataType, values string) string {
	t.Helper()
	column, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	schema := goarrow.NewSchema([]goarrow.Field{{Name: "v", Type: dataType, Nullable: true}}, nil)
	var stream bytes.Buffer
	w, rows := ipc.NewWriter(&stream, ipc.WithSchema(schema)), int64(column.Len())
	batch := array.NewRecordBatch(schema, []goarrow.Array{column}, rows)
	if w.Write(batch.NewSlice(0, 1)) != nil || w.Write(batch.NewSlice(1, rows)) != nil || w.Close() != nil {
		t.Fatal("writing failed")
	}
	return stream.String()
}

var columns = []struct {
	dataType    goarrow.DataType
	value, text string
	kind        table.Kind
}{
	{goarrow.PrimitiveTypes.Uint8, `200`, "200", table.Integer},
	{goarrow.FixedWidthTypes.Float16, `1.5`, "1.5", table.Real},
	{goarrow.FixedWidthTypes.Boolean, `true`, "true", table.Category},
	{goarrow.BinaryTypes.String, `"007"`, "007", table.Category},
	{goarrow.BinaryTypes.StringView, `"longer than twelve bytes"`, "longer than twelve bytes", table.Category},
	{&goarrow.Decimal128Type{Precision: 9, Scale: 2}, `"-0.05"`, "-0.05", table.Real},
	{goarrow.FixedWidthTypes.Date64, `"1969-12-31"`, "1969-12-31", table.Date},
	{goarrow.FixedWidthTypes.Time32s, `"01:02:03"`, "01:02:03", table.Date},
	{&goarrow.TimestampType{Unit: goarrow.Second, TimeZone: "+05:30"}, `60`, "1970-01-01 05:31:00+05:30", table.Date},
	{&goarrow.DictionaryType{IndexType: goarrow.PrimitiveTypes.Int8, ValueType: goarrow.PrimitiveTypes.Int64}, `30`, "30", table.Category},
	{&goarrow.DictionaryType{IndexType: goarrow.PrimitiveTypes.Int8, ValueType: goarrow.BinaryTypes.String}, `"a"`, "a", table.Category},
}

func TestEachTypeIsReadAndFilledInItsOwnType(t *testing.T) {
	for _, c := range columns {
		data := streamOf(t, c.dataType, strings.ReplaceAll("[V, null, V, V, V, V, V, null]", "V", c.value))
		f := read(t, data)
		if column := f.Schema.Columns[0]; column.Kind != c.kind || column.Format(f.At(0, 0)) != c.text || !math.IsNaN(f.At(1, 0)) {
			t.Errorf("%s: got %q in %+v", c.dataType, column.Format(f.At(0, 0)), column)
		}
		filled := tabletest.Filled(t, tabletest.OpenString(t, data, table.ReadOptions{}), formats.Arrow, 2)
		reader, err := ipc.NewFileReader(strings.NewReader(filled))
		if err != nil || !goarrow.TypeEqual(reader.Schema().Field(0).Type, c.dataType) {
			t.Fatalf("%s: filling lost the type: %v", c.dataType, err)
		}
		f = read(t, filled)
		for i := range 16 {
			if got := f.Schema.Columns[0].Format(f.At(i, 0)); got != c.text || f.At(i, 1) != float64(1+i/8) {
				t.Errorf("%s: row %d is %q, of draw %g", c.dataType, i, got, f.At(i, 1))
			}
		}
	}
}

func TestListsAreRefusedByName(t *testing.T) {
	source, err := arrow.NewSource(t.Context(), []byte(streamOf(t, goarrow.ListOf(goarrow.PrimitiveTypes.Int8), "[[1], [2, 3]]")), table.ReadOptions{})
	if err == nil {
		_, err = source.Read(t.Context())
	}
	if err == nil || !strings.Contains(err.Error(), `"v" holds values of type list`) {
		t.Errorf("got %v", err)
	}
}

func FuzzSource(f *testing.F) {
	f.Add([]byte(tabletest.Written(f, formats.Arrow, mixed())))
	f.Add([]byte(tabletest.Written(f, formats.ArrowStream, table.NewPoints(table.PointSchema(table.Int8, []int{2}, nil), []int8{1, -1}))))
	for _, c := range columns {
		f.Add([]byte(streamOf(f, c.dataType, "[null, "+c.value+"]")))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		source, err := arrow.NewSource(t.Context(), data, table.ReadOptions{})
		if err != nil {
			return
		}
		if rows, err := source.Read(t.Context()); err == nil && rows.Schema.Validate() != nil {
			t.Errorf("read a schema that is not valid: %+v", rows.Schema)
		}
	})
}

func TestALengthThatIsTooLargeIsAnError(t *testing.T) {
	for _, format := range []formats.Format{formats.Arrow, formats.ArrowStream} {
		sound, refused := tabletest.Written(t, format, mixed().Slice(0, 3)), 0
		for at := 0; at+4 <= len(sound); at += 4 {
			_, err := arrow.NewSource(t.Context(), []byte(sound[:at]+"\xff\xff\xff\x7f"+sound[at+4:]), table.ReadOptions{})
			if err != nil && strings.Contains(err.Error(), "claims more items") {
				refused++
			}
		}
		if refused == 0 {
			t.Errorf("%s: no length was refused", format)
		}
	}
}
