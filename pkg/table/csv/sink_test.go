package csv_test

import (
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestFormulasStayText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "+cmd|x!A0": "'+cmd|x!A0", "\t=1": "\"'\t=1\"", "a;=1": `"a;=1"`,
		"-": "-", "+": "+", "<=50K": "<=50K", "-5": "-5", "-1.5%": "-1.5%", "A-": "A-",
	} {
		s := &table.Schema{Columns: []table.Column{{Name: text, Kind: table.Category, Levels: []string{text}}}}
		if got := tabletest.Written(t, formats.CSV, table.NewFrame(s, [][]float64{{0}})); got != want+"\n"+want+"\n" {
			t.Errorf("%q is written as %q", text, got)
		}
	}
	if level := tabletest.MustRead(t, "x\n'=1+1\n", table.ReadOptions{}).Schema.Columns[0].Levels[0]; level != "=1+1" {
		t.Errorf("read back as %q", level)
	}
}
