package formats_test

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

const everyKind = `z,n,on,at,clock,ok,said,level,email
1.5,3,2024-01-31,2024-01-31 10:00:00.250,09:30:00,true,yes,"a, ""b""",a@example.org
,-4,1960-02-01,1969-12-31 23:59:59.500,23:59:59,false,no,é,
0.25,,,,,,,"a, ""b""",b@example.org
`

func TestFormatsCarryEveryKind(t *testing.T) {
	f := tabletest.MustRead(t, everyKind, table.ReadOptions{})
	want := strings.NewReplacer("a@example.org", "patricia.perry@example.com", "b@example.org", "paul.manning@example.com").Replace(everyKind)
	for _, format := range []formats.Format{formats.CSV, formats.TSV, "csv.gz", formats.Parquet} {
		if got := tabletest.Written(t, formats.CSV, tabletest.MustRead(t, tabletest.Written(t, format, f), table.ReadOptions{})); got != want {
			t.Errorf("through %s:\n%s", format, got)
		}
	}
	const row = `{"z":null,"n":-4,"on":"1960-02-01","at":"1969-12-31 23:59:59.500","clock":"23:59:59","ok":false,"said":"no","level":"é","email":null}` + "\n"
	if got := tabletest.Written(t, formats.JSONLines, f.Slice(1, 2)); got != row {
		t.Errorf("JSON: %s", got)
	}
	data, _ := f.AppendBinary(nil)
	back, err := table.ParseFrame(f.Schema, f.Rows, data)
	if err != nil || tabletest.Written(t, formats.CSV, back) != want {
		t.Errorf("through the binary form: %v", err)
	}
}

func TestBytesDoNotDependOnFrames(t *testing.T) {
	f := tabletest.MustRead(t, "x,y\n"+tabletest.Repeat(60_000, func(i int) string { return strconv.Itoa(i) + ".5," + strconv.Itoa(i%7) }), table.ReadOptions{})
	var parts []*table.Frame
	for i := 0; i < f.Rows; i += 777 {
		parts = append(parts, f.Slice(i, min(f.Rows, i+777)))
	}
	for _, format := range []formats.Format{formats.CSV, "jsonl.gz", formats.Parquet, formats.NPY} {
		if tabletest.Written(t, format, f) != tabletest.Written(t, format, parts...) {
			t.Errorf("%s differs", format)
		}
	}
}

// FuzzMessage checks that whatever passes the checks on a schema and a frame can be written.
func FuzzMessage(f *testing.F) {
	for _, frame := range []*table.Frame{tabletest.MustRead(f, everyKind, table.ReadOptions{}), table.NewPoints(table.PointSchema(table.Float64, []int{2}, nil), []float64{1, math.Inf(1)})} {
		schema, _ := json.Marshal(frame.Schema)
		data, _ := frame.AppendBinary(nil)
		f.Add(schema, data)
	}
	f.Fuzz(func(t *testing.T, schema, data []byte) {
		var s table.Schema
		if json.Unmarshal(schema, &s) != nil || s.Validate() != nil || s.Width() > 1000 {
			return
		}
		frame, err := table.ParseFrame(&s, len(data)/s.RowBytes(), bytes.Clone(data))
		if err != nil {
			return
		}
		tabletest.CheckJSON(t, frame)
		tabletest.Written(t, formats.CSV, frame)
		tabletest.Written(t, formats.Parquet, frame)
	})
}
