package infer_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

// column returns a file of one column, whose cells are separated by | in the argument.
func column(name, cells string) string {
	return name + "\n\"" + strings.ReplaceAll(cells, "|", "\"\n\"") + "\"\n"
}

func cellsOf(n int, cell func(i int) string) string {
	return strings.ReplaceAll(tabletest.Repeat(n, func(i int) string { return cell(i) + "|" }), "\n", "")
}

func readColumn(t *testing.T, name, cells string) (*table.Frame, *table.Column) {
	t.Helper()
	f := tabletest.MustRead(t, column(name, strings.TrimSuffix(cells, "|")), table.ReadOptions{})
	return f, &f.Schema.Columns[0]
}

func day(text string) float64 {
	t, _ := time.Parse(time.DateTime, (text + " 00:00:00")[:len(time.DateTime)])
	return float64(t.Unix())
}

func TestCellsHaveTheirValue(t *testing.T) {
	for _, c := range []struct {
		name, cells string
		kind        table.Kind
		first       float64
		written     string // if not as it was
	}{
		{"x", "20210331|20190214|20190803", table.Date, day("2021-03-31"), ""},
		{"x", "20210331|0|20190214|20190803", table.Date, day("2021-03-31"), ""},
		{"x", "202103|201902|201908|202212|202001|202005", table.Date, day("2021-03-01"), ""},
		{"x", "03312021|02142019|11032019", table.Date, day("2021-03-31"), ""},
		{"x", "3312021|2142019|11032019", table.Date, day("2021-03-31"), "03312021|02142019|11032019"},
		{"x", "31032021|14022019|03082019", table.Date, day("2021-03-31"), ""},
		{"x", "20210331044338|20190214133748|20190803073359", table.Date, day("2021-03-31 04:43:38"), ""},
		{"x", "20210331T044338Z|20190214T133748Z", table.Date, day("2021-03-31 04:43:38"), ""},
		{"x", "31/Mar/2021:04:43:38 +0000", table.Date, day("2021-03-31 04:43:38"), ""},
		{"x", "２０２１年３月３１日", table.Date, day("2021-03-31"), "2021年3月31日"},
		{"x", "20210331|20190214|20190803|20191399", table.Integer, 20210331, ""},
		{"x", "202103|201902", table.Integer, 202103, ""},
		{"x", "0|0|0", table.Integer, 0, ""},
		{"day", "0|0|0", table.Integer, 0, ""},
		{"x", "04/24/51|09/21/90|03/31/72|01/01/45|01/01/99", table.Date, day("1951-04-24"), ""},
		{"x", "04/24/55|01/01/25|01/01/40", table.Date, day("2055-04-24"), ""},
		{"dob", "04/24/55|01/01/25|01/01/40", table.Date, day("1955-04-24"), ""},
		{"dob", "04/24/30|01/01/60|01/01/85|01/01/99|01/01/08", table.Date, day("1930-04-24"), ""},
		{"x", "2001-03-14T02:10:00.000Z|" + strings.Repeat("03/28/2001|", 30), table.Date, day("2001-03-14"), "03/14/2001|" + strings.Repeat("03/28/2001|", 30)},
		{"x", "2024-01-02|2024-01-31 10:30", table.Date, day("2024-01-02"), "2024-01-02 00:00|2024-01-31 10:30"},
		{"x", "47:12|3:05", table.Duration, 2832, ""},
		{"hours", "47:12|3:05", table.Duration, 169920, ""},
		{"length", "4:35|3:05", table.Duration, 275, ""},
		{"x", "7:53:41|43:31:20|-0:00:05", table.Duration, 28421, ""},
		{"x", "59:12|1:02:03", table.Duration, 3552, ""},
		{"x", "1:23.450|1:22.901", table.Duration, 83.45, ""},
		{"x", "1 days 02:03:04|-1 days +23:00:00", table.Duration, 93784, ""},
		{"x", "2:03:04|2 days, 0:00:01", table.Duration, 7384, ""},
		{"x", "PT5M|PT1H2S", table.Duration, 300, ""},
		{"x", "45m|2h 5m|3h", table.Duration, 2700, ""},
		{"x", " $(4,533.75)| $-   | $   311.80 ", table.Real, -4533.75, "-$4533.75|$0.00|$311.80"},
		{"x", "$-|$1.50|($2.00)", table.Real, 0, "$0.00|$1.50|-$2.00"},
		{"x", "(1.234,50) €|-   €|2,00 €", table.Real, -1234.5, "-1234.50 €|0.00 €|2.00 €"},
		{"x", "1,234.50-|2.25", table.Real, -1234.5, "-1234.50|2.25"},
		{"x", "CHF 1'200.50|CHF -3.00", table.Real, 1200.5, "CHF 1200.50|-CHF 3.00"},
		{"x", "２９．８２|－６．６２|1.00", table.Real, 29.82, "29.82|-6.62|1.00"},
		{"x", "１，２００円|80円", table.Integer, 1200, "1200円|80円"},
		{"x", "١٢٫٥|۳٫۵|४.५", table.Real, 12.5, "12.5|3.5|4.5"},
		{"x", cellsOf(30, func(i int) string { return fmt.Sprint(100-7*i, "m") }), table.Integer, 100, ""},
		{"x", strings.Repeat("100m|200m|", 5), table.Category, 0, ""},
		{"x", strings.Repeat("250.0|250.00|414.1|414.10|", 5), table.Category, 0, ""},
		{"x", strings.Repeat("3.10|3.9|3.11|", 5), table.Category, 0, ""},
		{"x", strings.Repeat("1.5|1.50|1.51|1.52|", 5), table.Real, 1.5, strings.Repeat("1.5|1.5|1.51|1.52|", 5)},
		{"x", strings.Repeat("38.5|38.50|37.9|38.20|", 5), table.Real, 38.5, strings.Repeat("38.5|38.5|37.9|38.2|", 5)},
		{"zip", strings.Repeat("10001|94240|", 5), table.Category, 0, ""},
	} {
		f, got := readColumn(t, c.name, c.cells)
		var written []string
		for i := range f.Rows {
			written = append(written, got.Format(f.At(i, 0)))
		}
		want := c.written
		if want == "" {
			want = c.cells
		}
		if got.Kind != c.kind || f.At(0, 0) != c.first || strings.Join(written, "|") != strings.TrimSuffix(want, "|") {
			t.Errorf("%.60s: %s, first %v, written %q; want %s, %v", c.cells, got.Kind, f.At(0, 0), written, c.kind, c.first)
			continue
		}
		again, err := tabletest.ReadText(tabletest.Written(t, formats.CSV, f), table.ReadOptions{Like: f.Schema})
		if given, _ := got.Parse(written[0]); err != nil || given != c.first || again.At(0, 0) != c.first {
			t.Errorf("%.60s: the first cell is %v when given, or changes when read again (%v)", c.cells, given, err)
		}
	}
}

func TestTwoReadingsAreRefused(t *testing.T) {
	for _, cells := range []string{"01022021|03042019|05062020", "01/02/2021|2021-03-04"} {
		if _, err := tabletest.ReadText(column("x", cells), table.ReadOptions{}); !errors.Is(err, table.ErrAmbiguous) {
			t.Errorf("%s: %v", cells, err)
		}
		if f := tabletest.MustRead(t, column("x", cells), table.ReadOptions{DateOrder: "dmy"}); f.At(0, 0) != day("2021-02-01") {
			t.Errorf("%s: %v with the day first", cells, f.At(0, 0))
		}
	}
	for stray, cell := range map[string]func(int) string{
		"soon": func(i int) string { return fmt.Sprintf("%d:05:00", 30+i) },
		"A12":  func(i int) string { return fmt.Sprint(i % 20) },
		"1O":   func(i int) string { return fmt.Sprint(i) },
	} {
		text := column("x", cellsOf(60, cell)+stray)
		if _, err := tabletest.ReadText(text, table.ReadOptions{}); err == nil || !strings.Contains(err.Error(), stray) {
			t.Errorf("%s: %v", stray, err)
		}
	}
}

func TestAmountsAreToldFromKeys(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	digits := func(n int) string { return fmt.Sprint(int64(math.Pow10(n-1) * (1 + 9*rng.Float64()))) }
	countries := strings.Fields("1202 1415 1646 1917 2010 2348 2782 316 324 336 346 393 447 4915 521 5511 614 79 8190 8613 9198")
	for k, c := range []struct {
		name string
		cell func(i int) string
		kind table.Kind
	}{
		{"x", func(int) string { return fmt.Sprint(int64(1e8 + math.Exp(22+rng.NormFloat64()))) }, table.Integer},
		{"x", func(int) string { return digits(4) + "000000" }, table.Integer},
		{"net_sales", func(int) string { return digits(10) }, table.Integer},
		{"x", func(int) string { return digits(10) }, table.Identifier},
		{"x", func(i int) string { return digits(9 + i%4) }, table.Identifier},
		{"x", func(i int) string { return countries[i%len(countries)] + digits(8) }, table.Identifier},
		{"x", func(i int) string { return fmt.Sprint(int64(1e8 * math.Exp(float64(i%80)/11.5))) }, table.Identifier},
		{"order_id", func(i int) string { return fmt.Sprint(20210301 + i%28 + 100*(i%7)) }, table.Identifier},
		{"x", func(i int) string { return fmt.Sprint("０９０１２３４５６７", i%4) }, table.Identifier},
		{"x", func(i int) string { return strings.Repeat("F", i/398) + fmt.Sprint(i*37%900+1) }, table.Identifier},
		{"x", func(i int) string { return strings.Repeat("C", i%40/37) + fmt.Sprint(5000+i%40) }, table.Identifier},
		{"x", func(i int) string { return strings.Repeat("V", i%40/37) + fmt.Sprint(40+i%40, ".1") }, table.Category},
	} {
		if _, got := readColumn(t, c.name, cellsOf(400, c.cell)); got.Kind != c.kind {
			t.Errorf("case %d, such as %s: %s; want %s", k, c.cell(1), got.Kind, c.kind)
		}
	}
}
