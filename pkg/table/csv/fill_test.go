package csv_test

import (
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestFillingChangesOnlyBlanks(t *testing.T) {
	// Each text has <blank|value> where a blank is to be filled.
	for _, text := range []string{
		"\uFEFFA title\r\n\r\nemail;x;y\r\n\"a;\"\"b\r\n@example.org\";1,50;<|u>\r\n\r\n;<\"NA\"|2,5>;u\r\nb@example.org; 2,5 ;u",
		"1, <?|7>, =1+1\r2, 007.0e0, <?|'=1+1>\r3, 7, =1+1\rTotal, 6, \r",
		"a\tb\tc\n<|2>\t5\"\t<|$4>\n2\t5\"\t$4\n",
		"x\n1\n<\"\"|1>\n",
		"\nx\r\n<|2>\r\n1\r\n<|2>\r\n <|2>\r\n2\r\n\r\n \r\n",
		"x\r1\r<|2>\r2",
		"x\n4\n<|\"5\"\"\">\n5\"\n5\"\n4\n",
		"x\n\n1\n\n2\n\n3\n\n",
	} {
		var before, after string
		for part := range strings.SplitSeq(text, ">") {
			same, cell, _ := strings.Cut(part, "<")
			blank, value, _ := strings.Cut(cell, "|")
			before, after = before+same+blank, after+same+value
		}
		format, o := formats.CSV, table.ReadOptions{}
		if strings.Contains(text, "\t") {
			format = formats.TSV
		} else if strings.Contains(text, "007") {
			o.Types = map[string]table.Kind{"c2": table.Integer}
		}
		if got := tabletest.Filled(t, tabletest.OpenString(t, before, o), format, 1); got != after {
			t.Errorf("got  %q\nwant %q", got, after)
		}
	}
}

func TestFillingKeepsToTheFilesDecimalMark(t *testing.T) {
	model := tabletest.MustRead(t, "a,b,c,d\n1.5,2.5 kg,3.5,31.01.2024\n", table.ReadOptions{})
	file := tabletest.OpenString(t, "a;b;c;d\n1;;0,5;\n;;0,5;\n", table.ReadOptions{Like: model.Schema})
	const want = "a;b;c;d\n1;2,5 kg;0,5;31.01.2024\n1,5;2,5 kg;0,5;31.01.2024\n"
	if got := tabletest.FilledFrom(t, model, file, formats.CSV, 1); got != want {
		t.Errorf("got %q", got)
	}
}

func TestDrawsAreStacked(t *testing.T) {
	file := tabletest.OpenString(t, "draw,x,y\n1.10,,?\n2,3,\n", table.ReadOptions{Drop: []string{"y"}})
	const want = "draw,x,y,draw_\n1.10,3,?,1\n2,3,,1\n1.10,3,?,2\n2,3,,2\n"
	if got := tabletest.Filled(t, file, formats.CSV, 2); got != want {
		t.Errorf("got %q", got)
	}
}
