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
