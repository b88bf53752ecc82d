package csv_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(tabletest.Clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	for name, text := range map[string]string{
		"clean":           tabletest.Clean,
		"BOM":             "\uFEFF" + tabletest.Clean,
		"UTF-16":          utf16,
		"CRLF":            swap("\n", "\r\n"),
		"CR":              swap("\n", "\r"),
		"no last newline": strings.TrimSpace(tabletest.Clean),
		"gzip":            tabletest.Zipped(tabletest.Clean),
		"tabs":            swap(",", "\t"),
		"pipes":           swap(",", "|"),
		"decimal commas":  swap(",", ";", ".", ",", "1200", "1.200"),
		"thousands":       swap("1200", `"1,200"`),
		"exponent":        swap("12.25", "1.225E+01"),
		"spaces":          swap(",", " , "),
		"quotes":          swap("Ryde", ` "Ryde"`, "1.5", `"1.5"`),
		"title":           "Rain by town\n\n" + tabletest.Clean,
		"padded title":    "Rain by town,,\n,,\n" + tabletest.Clean,
		"export details":  "Exported,today\nBy,me\n" + tabletest.Clean,
		"sep line":        "sep=;\n" + swap(",", ";"),
		"units":           swap("days\n", "days\n,mm,d\n"),
		"no units":        swap("days\n", "days\n-,-,-\n"),
		"empty rows":      swap("3\n", "3\n\n  \n,,\n") + ",,\n\n",
		"trailing comma":  swap("\n", ",\n"),
		"totals":          tabletest.Clean + "Total,14.25,1224\n",
		"error cell":      swap(",,", ",#DIV/0!,"),
	} {
		f, err := tabletest.ReadText(text, table.ReadOptions{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := tabletest.Written(t, formats.CSV, f); got != tabletest.Clean {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestHeader(t *testing.T) {
	for text, names := range map[string]string{
		"1,2\n3,4\n":                        "c1 c2",
		"1.5 2\n  3  4.5 \n":                "c1 c2",
		"1,,2,,\n3,,4,,\n":                  "c1 c2 c3",
		"x\n1\n2\n":                         "x",
		"a,b\nu,v\nu,w\n":                   "a b",
		"u,v\nu,w\nt,v\n":                   "c1 c2",
		"rare,1\nu,2\nu,3\n":                "c1 c2",
		"?,1\n2,3\n":                        "c1 c2",
		"a@example.org\nb@example.org\n":    "c1",
		"land,2019,2020\nu,1.5,2\nv,3,4\n":  "land 2019 2020",
		"0,1,2\n0.5,0.25,1.5\n1.5,2.5,.5\n": "0 1 2",
		"x,x,\n1,2,3\n":                     "x x_2 c3",
	} {
		if got := strings.Join(tabletest.MustRead(t, text, table.ReadOptions{}).Schema.Names(), " "); got != names {
			t.Errorf("%q: names %q, want %q", text, got, names)
		}
	}
}

func TestAmbiguityNamesTheOptionThatSettlesIt(t *testing.T) {
	numbers := tabletest.Repeat(30, func(i int) string { return fmt.Sprint(i, ".5") })
	for _, c := range []struct {
		text, option string
		o            table.ReadOptions
		want         string // the start of the output
	}{
		{"x,1,2\n3,4,5\n6,7,8\n", "Header=true or Header=false", table.ReadOptions{Header: new(true)}, "x,1,2\n3,4,5\n"},
		{"a;b\n1,234;5\n", "Decimal=. or Decimal=,", table.ReadOptions{Decimal: ','}, "a,b\n1.234,5\n"},
		{"a;b\n1,234;5\n", "Decimal=. or Decimal=,", table.ReadOptions{Decimal: '.'}, "a,b\n1234,5\n"},
		{"u;v,w\nu;v,w\n", "Delimiter", table.ReadOptions{Delimiter: ';'}, "u,\"v,w\"\n"},
		{"x\n1,5\n2\n3\n", "Delimiter", table.ReadOptions{Delimiter: ';'}, "x\n1.5\n"},
		{"on\n01/02/2024\n", "DateOrder=mdy", table.ReadOptions{DateOrder: "mdy"}, "on\n01/02/2024\n"},
		{"x\ncaf\xe9\ncaf\xe9\n", "Encoding=", table.ReadOptions{Encoding: "latin1"}, "x\ncafé\n"},
		{"x\nlost\n" + numbers, `line 2, column "x": "lost"`, table.ReadOptions{Blanks: []string{"lost"}}, "x\nlost\n0.5\n"},
		{"A note\n1,2\n3,4\n", "Skip", table.ReadOptions{Skip: 1}, "1,2\n3,4\n"},
	} {
		if _, err := tabletest.ReadText(c.text, table.ReadOptions{}); err == nil || !strings.Contains(err.Error(), c.option) {
			t.Errorf("%q: error %v, want one with %s", c.text, err, c.option)
		}
		if got := tabletest.Written(t, formats.CSV, tabletest.MustRead(t, c.text, c.o)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
