package csv_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func answers() string {
	return tabletest.Repeat(40, func(i int) string {
		return fmt.Sprintf("2023-05-%02d,%s,%s,%s", 1+i%28, []string{"Yes", "No"}[i%2], []string{"tea", "", "tea"}[i%3], []string{"", "cocoa"}[i/2%2])
	})
}

func TestEveryRowOfAHeaderIsKept(t *testing.T) {
	for header, names := range map[string]string{
		"Started,Hot drinks?,Which?,\n,Response,tea,cocoa\n": "Started|Hot drinks?|Which?|cocoa",
		"Started,Hot drinks?,Which?,\n,Answer,tea,cocoa\n":   "Started|Hot drinks?|Which?|cocoa",
		"when,hot,drink,drink\nday,liked,leaf,bean\n":        "when|hot|drink leaf|drink bean",
		"Start,Q1,Q2,Q3\nStart Date,Hot?,Tea?,Cocoa?\n" + `"{""Id"":""a""}","{""Id"":""b""}","{""Id"":""c""}","{""Id"":""d""}"` + "\n": "Start|Q1|Q2|Q3",
		"Start,Q1,Q2,Q3\n": "Start|Q1|Q2|Q3",
	} {
		f := tabletest.MustRead(t, header+answers(), table.ReadOptions{})
		if got := strings.Join(f.Schema.Names(), "|"); got != names || f.Rows != 40 || tabletest.Written(t, formats.CSV, f) != header+answers() {
			t.Errorf("%q: %d rows under %s", header, f.Rows, got)
		}
	}
}

func TestARowInDoubtIsData(t *testing.T) {
	for _, row := range []string{",Maybe,tea,cocoa\n", ",,,\n,Yes,coffee,\n"} {
		if f := tabletest.MustRead(t, "a,b,c,d\n"+row+answers(), table.ReadOptions{}); f.Rows != 41 || f.Schema.Header != nil {
			t.Errorf("%q: %d rows under %q", row, f.Rows, f.Schema.Header)
		}
	}
	f := tabletest.MustRead(t, "a,b,c,\n,Response,tea,cocoa\n"+answers(), table.ReadOptions{Header: new(true)})
	if f.Rows != 41 {
		t.Errorf("%d rows, though only the first is said to be a header", f.Rows)
	}
}

func TestShortRowsEndInBlanks(t *testing.T) {
	const text = "a;b;c\r\n1;2;3\r\n4;5\r\n6\r\n7;8;3\r\n"
	f := tabletest.MustRead(t, text, table.ReadOptions{})
	if f.Rows != 4 || f.At(1, 1) != 5 || !math.IsNaN(f.At(1, 2)) || !math.IsNaN(f.At(2, 1)) {
		t.Errorf("cells %v", f.AppendRows(nil))
	}
	filled := tabletest.Filled(t, tabletest.OpenString(t, text, table.ReadOptions{}), formats.CSV, 1)
	if strings.Count(filled, ";") != 10 || strings.Count(filled, "\r\n") != 5 || strings.Contains(filled, ";\r") {
		t.Errorf("filled as %q", filled)
	}
	for _, damaged := range []string{"1,2,3\n4,5\n", "1,x\ny,3\n4,z,6\n7,z,9\n", "1,2\n1,2,3\n4,5\nSource: us\n"} {
		if _, err := tabletest.ReadText("a,b,c\n"+damaged, table.ReadOptions{}); err == nil || !strings.Contains(err.Error(), "where the table has 3") {
			t.Errorf("%q: %v", damaged, err)
		}
	}
}

func TestOneUnitIsARowOfUnits(t *testing.T) {
	f := tabletest.MustRead(t, "shop,count,price\n,-,$\na,1,2.5\nb,2,3.5\n", table.ReadOptions{})
	if f.Rows != 2 || f.At(0, 2) != 2.5 {
		t.Errorf("cells %v", f.AppendRows(nil))
	}
}
