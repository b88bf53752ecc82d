package table

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readText(text string, o ReadOptions) (*Frame, error) {
	o.Stdin = strings.NewReader(text)
	return Read("-", o)
}

func mustRead(t testing.TB, text string, o ReadOptions) *Frame {
	t.Helper()
	f, err := readText(text, o)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func written(t testing.TB, format Format, frames ...*Frame) string {
	t.Helper()
	var out bytes.Buffer
	rows := 0
	for _, f := range frames {
		rows += f.Rows
	}
	w, err := NewWriter(&out, format, frames[0].Schema, int64(rows))
	for i := 0; i < len(frames) && err == nil; i++ {
		err = w.Write(frames[i])
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

// repeat returns n lines.
func repeat(n int, line func(i int) string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(line(i) + "\n")
	}
	return out.String()
}

const clean = "town,rain,days\nRyde,1.5,3\nCowes,12.25,14\nRyde,,1200\nCowes,0.5,7\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM":             "\uFEFF" + clean,
		"UTF-16":          utf16,
		"CRLF":            swap("\n", "\r\n"),
		"CR":              swap("\n", "\r"),
		"no last newline": strings.TrimSpace(clean),
		"gzip":            zipped(clean),
		"tabs":            swap(",", "\t"),
		"pipes":           swap(",", "|"),
		"decimal commas":  swap(",", ";", ".", ",", "1200", "1.200"),
		"thousands":       swap("1200", `"1,200"`),
		"exponent":        swap("12.25", "1.225E+01"),
		"spaces":          swap(",", " , "),
		"quotes":          swap("Ryde", ` "Ryde"`, "1.5", `"1.5"`),
		"title":           "Rain by town\n\n" + clean,
		"padded title":    "Rain by town,,\n,,\n" + clean,
		"export details":  "Exported,today\nBy,me\n" + clean,
		"sep line":        "sep=;\n" + swap(",", ";"),
		"units":           swap("days\n", "days\n,mm,d\n"),
		"no units":        swap("days\n", "days\n-,-,-\n"),
		"empty rows":      swap("3\n", "3\n\n  \n,,\n") + ",,\n\n",
		"trailing comma":  swap("\n", ",\n"),
		"totals":          clean + "Total,14.25,1224\n",
		"error cell":      swap(",,", ",#DIV/0!,"),
	} {
		f, err := readText(text, ReadOptions{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := written(t, CSV, f); got != clean {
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
		if got := strings.Join(mustRead(t, text, ReadOptions{}).Schema.Names(), " "); got != names {
			t.Errorf("%q: names %q, want %q", text, got, names)
		}
	}
}

func TestAmbiguityNamesTheFlagThatSettlesIt(t *testing.T) {
	numbers := repeat(30, func(i int) string { return fmt.Sprint(i, ".5") })
	for _, c := range []struct {
		text, flag string
		o          ReadOptions
		want       string // the start of the output
	}{
		{"x,1,2\n3,4,5\n6,7,8\n", "--header", ReadOptions{Header: new(true)}, "x,1,2\n3,4,5\n"},
		{"a;b\n1,234;5\n", "--decimal", ReadOptions{Decimal: ','}, "a,b\n1.234,5\n"},
		{"a;b\n1,234;5\n", "--decimal", ReadOptions{Decimal: '.'}, "a,b\n1234,5\n"},
		{"u;v,w\nu;v,w\n", "--delimiter", ReadOptions{Delimiter: ';'}, "u,\"v,w\"\n"},
		{"x\n1,5\n2\n3\n", "--delimiter", ReadOptions{Delimiter: ';'}, "x\n1.5\n"},
		{"on\n01/02/2024\n", "--date-order", ReadOptions{DateOrder: "mdy"}, "on\n01/02/2024\n"},
		{"x\ncaf\xe9\ncaf\xe9\n", "--encoding", ReadOptions{Encoding: "latin1"}, "x\ncafé\n"},
		{"x\nlost\n" + numbers, `line 2, column "x": "lost"`, ReadOptions{Blanks: []string{"lost"}}, "x\nlost\n0.5\n"},
		{"A note\n1,2\n3,4\n", "--skip", ReadOptions{Skip: 1}, "1,2\n3,4\n"},
	} {
		if _, err := readText(c.text, ReadOptions{}); err == nil || !strings.Contains(err.Error(), c.flag) {
			t.Errorf("%q: error %v, want one with %s", c.text, err, c.flag)
		}
		if got := written(t, CSV, mustRead(t, c.text, c.o)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	long := zipped(clean + repeat(500, func(i int) string { return fmt.Sprint("Ryde,1,", i) }))
	for _, c := range []struct {
		text, want string
		o          ReadOptions
	}{
		{text: "", want: "empty"},
		{text: "\n \n", want: "empty"},
		{text: "a,b\n", want: "no rows"},
		{text: "a,b\n1,2\n3\n", want: "line 3 has 1 cell"},
		{text: "a,b\n1,2\n3,4,5\n6,7\n", want: "line 3 has 3 cells"},
		{text: "a,b\n1,2,3\n4,5,6\n", want: "line 2 has 3 cells"},
		{text: "a,b\n1,\"x\n2,y\n", want: "line 2 has a quote"},
		{text: "a,b\n1,5\"\n2,\"x\n3,y\n", want: "line 3 has a quote"},
		{text: "a,b\n\"u\" , \"v\"\n", want: "line 2 has a quote that is not closed, or a space"},
		{text: "\"a\" , \"b\"\n\"u\" , 1\n\"v\" , 2\n", want: "line 1 has a quote that is not closed, or a space"},
		{text: long[:len(long)-20], want: "truncated"},
		{text: strings.Repeat("1,", MaxColumns) + "1", want: "100001 columns"},
		{text: "PK\x03\x04", want: "workbook"},
		{text: `{"a": 1}`, want: "JSON"},
		{text: "PAR1\x15\x00PAR1", want: "Parquet file is truncated"},
		{text: npyMagic + "\x01\x00\x03\x00abc", want: "header"},
		{text: zipped(strings.Repeat("a", maxRowBytes+1<<20)), want: "limit"},
		{clean, `no column "wind"`, ReadOptions{Drop: []string{"wind"}}},
		{clean, `no column "wind"`, ReadOptions{Types: map[string]Kind{"wind": Real}}},
		{clean, "leaves no column", ReadOptions{Drop: []string{"1", "2", "3"}}},
		{clean, "not whole", ReadOptions{Types: map[string]Kind{"rain": Integer}}},
		{clean, `"Ryde" is not a number`, ReadOptions{Types: map[string]Kind{"town": Real}}},
		{clean, "cannot be boolean", ReadOptions{Types: map[string]Kind{"days": Boolean}}},
		{clean, `line 2, column "town": "Ryde" is not a number: correct it, or say --drop "town"`, ReadOptions{Points: true}},
		{"x,y\n1,\n2,\n", `column "y" has one in row 1`, ReadOptions{Points: true}},
		{"x\n1\n\n2\n", "an empty line is a blank", ReadOptions{Points: true}},
		{clean, `column "rain" has one in row 3`, ReadOptions{Points: true, Drop: []string{"town"}}},
	} {
		if _, err := readText(c.text, c.o); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40q: error %v, want one line with %q", c.text, err, c.want)
		}
	}
}

func TestLateCellsOverturnEarlyOnes(t *testing.T) {
	text := "day,code,size,part\n" + repeat(3000, func(i int) string { return fmt.Sprintf("01/%02d/2024,%d,%d,disk", 1+i%12, i%5, 2e9+i%2) }) +
		"01/31/2024,007,0.125,5\" disk\n"
	f := mustRead(t, text, ReadOptions{})
	if got, want := written(t, CSV, f), strings.Replace(text, `5" disk`, `"5"" disk"`, 1); got != want {
		t.Errorf("the last rows are %q", got[len(got)-80:])
	}
	if second := f.At(1, 0) - f.At(0, 0); second != secondsInDay {
		t.Errorf("01/02 is %g s after 01/01", second)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add("t;on;p\n\"a\"\"\";1/2/2024 3:04 PM;$1.234,50\r?;13/2/2024 3:04 PM;(2)\n")
	f.Add("Title\n\na\tb\n 5\"\t\n5\"\t-1e3\nTotal\t1\n")
	f.Add(npyFile("<i2", "True", "(2, 2)", "\x01\x00\x02\x00\x03\x00\x04\x00"))
	f.Add(written(f, Parquet, mustRead(f, clean, ReadOptions{})))
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Open("-", ReadOptions{Stdin: strings.NewReader(text)})
		if err != nil {
			return
		}
		defer file.Close()
		data, _ := file.Frame.AppendBinary(nil)
		if _, err := ParseFrame(file.Frame.Schema, file.Frame.Rows, data); err != nil {
			t.Fatal(err)
		}
		written(t, CSV, file.Frame)
		checkJSON(t, file.Frame)
		if !file.Frame.Schema.IsPoints() {
			filled(t, file, CSV, 1)
		}
	})
}
