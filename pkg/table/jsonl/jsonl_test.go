package jsonl_test

import (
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
