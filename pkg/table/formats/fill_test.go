package formats_test

import (
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

// The blank takes the value of the first row that the model learnt from.
func TestAFilledCellHasTheSpellingOfItsFile(t *testing.T) {
	for _, c := range []struct{ learnt, file, want string }{
		{"yes no", "true false", "true"},
		{"yes no", "FALSE FALSE", "TRUE"},
		{"False True", "Y Y", "N"},
		{"yes no", "0 1", "1"},
		{"red blue green", "BLUE GREEN", "RED"},
		{"red blue green", "rED Blue", "rED"},
		{"mb MB kb", "MB kb", "mb"},
		{"007 012 100", "12 100", "7"},
		{"007 012 100", "12.0 100.0", "7.0"},
		{"3 4 5", "4.00 5.00", "3.00"},
		{"3.50 4.25", "4.2 5.25", "3.5"},
		{"2021-03-25 2021-04-26", "27.03.2021 28.03.2021", "25.03.2021"},
		{"2021-03-25T10:00:00+02:00 2021-03-26T10:00:00+02:00", "2021-03-27T10:00:00-05:00 2021-03-28T10:00:00-05:00", "2021-03-25T03:00:00-05:00"},
	} {
		text := func(cells string) string { return "k,v\n1," + strings.ReplaceAll(cells, " ", "\n1,") + "\n" }
		learnt := tabletest.OpenString(t, text(c.learnt+" "+c.learnt+" "+c.learnt), table.ReadOptions{}).Frame
		file := tabletest.OpenString(t, text(c.file+" "), table.ReadOptions{Like: learnt.Schema})
		gaps, err := file.Gaps(learnt.Schema)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		sink, err := gaps.NewSink(&out, formats.Format("csv"), 1)
		if err == nil {
			err = sink.Write(t.Context(), learnt.Pick([]int{0}))
		}
		if err == nil {
			err = sink.Close(t.Context())
		}
		if want := text(c.file + " " + c.want); err != nil || out.String() != want {
			t.Errorf("learnt from %s: got %q, want %q, error %v", c.learnt, &out, want, err)
		}
		for _, level := range file.Frame.Schema.Columns[1].Levels {
			if _, err := learnt.Schema.Columns[1].Parse(level); err != nil {
				t.Errorf("the model cannot be given a cell of the file: %v", err)
			}
		}
	}
}
