package jsonl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

const lines = `{"z": 1.5e2, "code": "12", "tags": [1]}` + "\r\n\n" + `{"code": "caf\u00e9", "z": null, "late": true}` + "\n"

func TestKeysAreColumnsInTheirOrder(t *testing.T) {
	f, err := tabletest.ReadText("\uFEFF"+strings.Repeat(lines, 6), table.ReadOptions{Drop: []string{"tags"}})
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Repeat(`{"z":150,"code":"12","late":null}`+"\n"+`{"z":null,"code":"café","late":true}`+"\n", 6)
	if got := tabletest.Written(t, formats.JSONLines, f); got != want {
		t.Errorf("got %s", got)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{lines: `"tags" holds arrays`, `{"a": 1}` + "\n" + `{"a": `: "line 2 is not", "{\n \"a\": 1\n}": "line 1 is not"} {
		if _, err := tabletest.ReadText(text, table.ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(lines[2:])
	f.Fuzz(func(t *testing.T, rest string) {
		if rows, err := tabletest.ReadText(`{"`+rest, table.ReadOptions{}); err == nil && rows.Rows > 1+strings.Count(rest, "\n") {
			t.Errorf("read %d rows", rows.Rows)
		}
	})
}

func TestStringsWithACurrencyAreMoney(t *testing.T) {
	text := `{"price": "$12.50", "fee": "1.200,00 €", "code": "12"}` + "\n" + `{"price": "$1,300.00", "fee": "3,50 €", "code": "14"}` + "\n"
	f, err := tabletest.ReadText(text, table.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if f.At(1, 0) != 1300 || f.At(0, 1) != 1200 || f.Schema.Columns[0].Format(7.5) != "$7.50" || f.Schema.Columns[2].Kind == table.Integer {
		t.Errorf("got %s", tabletest.Written(t, formats.CSV, f))
	}
}

func TestStringsOfQuantitiesAreNumbersThatStayStrings(t *testing.T) {
	var text strings.Builder
	for i := range 60 {
		fmt.Fprintf(&text, `{"weight":"%d.5 kg","share":"%d%%","net":"%d.90","netto":"%d,25","run":"%dmin","fee":"$%d.00",`, i, i, i, i, i, i)
		fmt.Fprintf(&text, `"zip":"%d","size":"%d kg","order_id":"%d.1"}`+"\n", 100+i%25, i%3, i)
	}
	f, err := tabletest.ReadText(text.String(), table.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for j, want := range []float64{7.5, 7, 7.9, 7.25, 7, 7} {
		if c := &f.Schema.Columns[j]; !c.IsNumber() || f.At(7, j) != want {
			t.Errorf("%s is of kind %s, and has %v for %v", c.Name, c.Kind, f.At(7, j), want)
		}
	}
	for _, c := range f.Schema.Columns[6:] {
		if c.IsNumber() {
			t.Errorf("%s is of kind %s", c.Name, c.Kind)
		}
	}
	want := `{"weight":"7.5 kg","share":"7%","net":"7.90","netto":"7.25","run":"7min","fee":"$7.00","zip":"`
	for _, format := range []formats.Format{formats.JSONLines, formats.Parquet, formats.Arrow} {
		again, err := tabletest.ReadText(tabletest.Written(t, format, f), table.ReadOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got := tabletest.Written(t, formats.JSONLines, again.Slice(7, 8)); !strings.HasPrefix(got, want) {
			t.Errorf("through %s: got %s", format, got)
		}
	}
}
