package formats_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

// madeUp returns new rows of a schema of identifiers.
func madeUp(s *table.Schema, rows uint64) *table.Frame {
	columns := make([][]float64, len(s.Columns))
	for j := range columns {
		cell := s.MadeUp(j, 1)
		for row := range rows {
			columns[j] = append(columns[j], cell(row))
		}
	}
	return table.NewFrame(s, columns)
}

func TestMadeUpValuesInEachFormat(t *testing.T) {
	text := "user_id,who,phone,x,tag\n" + tabletest.Repeat(40, func(i int) string {
		return fmt.Sprintf(`%d,"Kim%c, Olga%c",+1 415 236 %d,%d,=A%d`, 26029333+977*i, 'a'+i%26, 'a'+i/26, 1000+i, i%2, 70000+i)
	})
	f := madeUp(tabletest.MustRead(t, text, table.ReadOptions{Types: map[string]table.Kind{"x": "email"}}).Schema, 30)
	for format, want := range map[formats.Format]string{
		formats.CSV:       `\d{8},"\w+, \w+",\+1\d{10},\w+\.\w+@example\.\w+,'=A\d{5}`,
		formats.TSV:       `\d{8}\t\w+, \w+\t\+1\d{10}\t\S+\t'=A\d{5}`,
		formats.JSONLines: `\{"user_id":\d{8},"who":"\w+, \w+","phone":"\+1\d{10}","x":"\S+","tag":"=A\d{5}"\}`,
	} {
		if got := tabletest.Written(t, format, f); len(regexp.MustCompile("(?m)^"+want+"$").FindAllString(got, -1)) != f.Rows {
			t.Errorf("as %s:\n%s", format, got)
		}
	}
	all := map[string]table.Kind{"user_id": table.Integer, "who": table.Category, "phone": table.Category, "x": table.Category, "tag": table.Category}
	back := tabletest.MustRead(t, tabletest.Written(t, formats.Parquet, f), table.ReadOptions{Types: all})
	if got := tabletest.Written(t, formats.JSONLines, back); got != tabletest.Written(t, formats.JSONLines, f) {
		t.Errorf("through Parquet:\n%s", got)
	}
}

func TestIdentifiersWithNoLookAreNumbered(t *testing.T) {
	s := &table.Schema{Columns: []table.Column{{Name: "a", Kind: table.Identifier}, {Name: "b", Kind: table.Identifier, Numeric: true}}}
	if got := tabletest.Written(t, formats.CSV, madeUp(s, 2)); got != "a,b\nfake-1,-1\nfake-2,-2\n" {
		t.Error(got)
	}
}

func TestBadLooksAreRefused(t *testing.T) {
	for want, c := range map[string]table.Column{
		"not a style":       {Kind: table.Identifier, Look: table.Look{Style: "poem"}},
		"not whole numbers": {Kind: table.Identifier, Numeric: true, Look: table.Look{Style: "key", Shape: `1,"x":#`}},
		"not plain text":    {Kind: table.Identifier, Look: table.Look{Style: "key", Shape: "#\n#"}},
		"only an":           {Kind: table.Real, Look: table.Look{Style: "email"}},
		"not a kind":        {Kind: "email"},
	} {
		if err := (&table.Schema{Columns: []table.Column{c}}).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
