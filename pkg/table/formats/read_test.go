package formats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestRefusals(t *testing.T) {
	long := tabletest.Zipped(tabletest.Clean + tabletest.Repeat(500, func(i int) string { return fmt.Sprint("Ryde,1,", i) }))
	for _, c := range []struct {
		text, want string
		o          table.ReadOptions
	}{
		{text: "", want: "empty"},
		{text: "\n \n", want: "empty"},
		{text: "a,b\n", want: "no rows"},
		{text: "a,b\n1,2\n3\n", want: "line 3 has 1 cell"},
		{text: "a,b\n1,2\n3,4,5\n6,7\n", want: "line 3 has 3 cells"},
		{text: "a,b\n1,2,3\n4,5,6\n", want: "line 2 has 3 cells"},
		{text: "a,b\n1,\"x\n2,y\n", want: "line 2 has a quote"},
		{text: "a,b\n1,5\"\n2,\"x\n3,y\n", want: "line 3 has a quote"},
		{text: "a,b\n\"u\" , \"v\"\n", want: "line 2 has a quote that is not closed, or a space"},
		{text: "\"a\" , \"b\"\n\"u\" , 1\n\"v\" , 2\n", want: "line 1 has a quote that is not closed, or a space"},
		{text: long[:len(long)-20], want: "truncated"},
		{text: strings.Repeat("1,", table.MaxColumns) + "1", want: "100001 columns"},
		{text: "PK\x03\x04", want: "workbook"},
		{text: `[{"a": 1}]`, want: "JSON"},
		{text: "PAR1\x15\x00PAR1", want: "Parquet file is truncated"},
		{text: "\x93NUMPY\x01\x00\x03\x00abc", want: "header"},
		{text: tabletest.Zipped(strings.Repeat("a", 33<<20)), want: "limit"},
		{tabletest.Clean, `no column "wind"`, table.ReadOptions{Drop: []string{"wind"}}},
		{tabletest.Clean, `no column "wind"`, table.ReadOptions{Types: map[string]table.Kind{"wind": table.Real}}},
		{tabletest.Clean, "leaves no column", table.ReadOptions{Drop: []string{"1", "2", "3"}}},
		{tabletest.Clean, "not whole", table.ReadOptions{Types: map[string]table.Kind{"rain": table.Integer}}},
		{tabletest.Clean, `"Ryde" is not a number`, table.ReadOptions{Types: map[string]table.Kind{"town": table.Real}}},
		{tabletest.Clean, "cannot be boolean", table.ReadOptions{Types: map[string]table.Kind{"days": table.Boolean}}},
		{tabletest.Clean, `line 2, column "town": "Ryde" is not a number: correct it, or say Drop="town"`, table.ReadOptions{Points: true}},
		{"x,y\n1,\n2,\n", `column "y" has one in row 1`, table.ReadOptions{Points: true}},
		{"x\n1\n\n2\n", "an empty line is a blank", table.ReadOptions{Points: true}},
		{tabletest.Clean, `column "rain" has one in row 3`, table.ReadOptions{Points: true, Drop: []string{"town"}}},
	} {
		if _, err := tabletest.ReadText(c.text, c.o); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40q: error %v, want one line with %q", c.text, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(tabletest.Clean)
	f.Add("t;on;p\n\"a\"\"\";1/2/2024 3:04 PM;$1.234,50\r?;13/2/2024 3:04 PM;(2)\n")
	f.Add("Title\n\na\tb\n 5\"\t\n5\"\t-1e3\nTotal\t1\n")
	f.Add(tabletest.NpyFile("<i2", "True", "(2, 2)", "\x01\x00\x02\x00\x03\x00\x04\x00"))
	f.Add(tabletest.Written(f, formats.Parquet, tabletest.MustRead(f, tabletest.Clean, table.ReadOptions{})))
	f.Fuzz(func(t *testing.T, text string) {
		file, err := formats.Open(t.Context(), "-", table.ReadOptions{Stdin: strings.NewReader(text)})
		if err != nil {
			return
		}
		defer file.Close()
		data, _ := file.Frame.AppendBinary(nil)
		if _, err := table.ParseFrame(file.Frame.Schema, file.Frame.Rows, data); err != nil {
			t.Fatal(err)
		}
		tabletest.Written(t, formats.CSV, file.Frame)
		tabletest.CheckJSON(t, file.Frame)
		if !file.Frame.Schema.IsPoints() {
			tabletest.Filled(t, file, formats.CSV, 1)
		}
	})
}
