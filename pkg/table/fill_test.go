package table

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

// filled returns a file with each blank set to the greatest cell of its column.
func filled(t testing.TB, file *File, format Format, draws int) string {
	t.Helper()
	return filledFrom(t, file.Frame, file, format, draws)
}

// filledFrom takes the cells, and the schema of the model, from other rows.
func filledFrom(t testing.TB, rows *Frame, file *File, format Format, draws int) string {
	t.Helper()
	s := rows.Schema
	gaps, err := file.Gaps(s)
	if err != nil {
		t.Fatal(err)
	}
	columns := make([][]float64, s.Width())
	for j := range columns {
		greatest := math.NaN()
		for _, v := range rows.AppendColumn(nil, j) {
			if v > greatest || isBlank(greatest) {
				greatest = v
			}
		}
		for range draws * len(gaps.Rows) {
			columns[j] = append(columns[j], greatest)
		}
	}
	var out bytes.Buffer
	w, err := gaps.NewWriter(&out, format, draws)
	if err == nil {
		err = w.Write(NewFrame(s, columns))
	}
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func openString(t *testing.T, text string, o ReadOptions) *File {
	t.Helper()
	o.Stdin = strings.NewReader(text)
	file, err := Open("-", o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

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
		format, o := CSV, ReadOptions{}
		if strings.Contains(text, "\t") {
			format = TSV
		} else if strings.Contains(text, "007") {
			o.Types = map[string]Kind{"c2": Integer}
		}
		if got := filled(t, openString(t, before, o), format, 1); got != after {
			t.Errorf("got  %q\nwant %q", got, after)
		}
	}
}

func TestFillingKeepsToTheFilesDecimalMark(t *testing.T) {
	model := mustRead(t, "a,b,c,d\n1.5,2.5 kg,3.5,31.01.2024\n", ReadOptions{})
	file := openString(t, "a;b;c;d\n1;;0,5;\n;;0,5;\n", ReadOptions{Like: model.Schema})
	const want = "a;b;c;d\n1;2,5 kg;0,5;31.01.2024\n1,5;2,5 kg;0,5;31.01.2024\n"
	if got := filledFrom(t, model, file, CSV, 1); got != want {
		t.Errorf("got %q", got)
	}
}

func TestDrawsAreStacked(t *testing.T) {
	file := openString(t, "draw,x,y\n1.10,,?\n2,3,\n", ReadOptions{Drop: []string{"y"}})
	const want = "draw,x,y,draw_\n1.10,3,?,1\n2,3,,1\n1.10,3,?,2\n2,3,,2\n"
	if got := filled(t, file, CSV, 2); got != want {
		t.Errorf("got %q", got)
	}
}

func TestFillingParquetKeepsItsTypes(t *testing.T) {
	type row struct {
		Key   int64      `parquet:"id"`
		Small *int32     `parquet:"small"`
		Ratio float32    `parquet:"ratio"`
		At    *time.Time `parquet:"at"`
		Price int64      `parquet:"price,optional,decimal(2:10)"`
		Tags  []string   `parquet:"tags,list"`
	}
	whole := row{1<<62 + 1, new(int32(-7)), 0.1, new(time.Unix(1.7e9, 0).UTC()), -1999, []string{"a", "b"}}
	original := parquetOf(t, whole, row{Key: 1<<62 + 3, Ratio: float32(math.NaN()), Tags: []string{"c"}})
	out := filled(t, openString(t, original, ReadOptions{Drop: []string{"tags"}}), Parquet, 1)
	rows, err := parquet.Read[row](strings.NewReader(out), int64(len(out)))
	if err != nil {
		t.Fatal(err)
	}
	if r := rows[1]; r.Key != 1<<62+3 || *r.Small != -7 || r.Ratio != 0.1 || !r.At.Equal(*whole.At) || r.Price != -1999 || r.Tags[0] != "c" {
		t.Errorf("got %+v", r)
	}
}

func parquetOf[T any](t *testing.T, rows ...T) string {
	t.Helper()
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestParquetFilledAsTextKeepsItsCells(t *testing.T) {
	type row struct {
		Price int64  `parquet:"price,decimal(2:10)"`
		At    int64  `parquet:"at,timestamp(nanosecond)"`
		Word  string `parquet:"word"`
		Count *int32 `parquet:"count"`
	}
	file := openString(t, parquetOf(t, row{1999, 123456789, " a ", new(int32(7))}, row{-5, 0, "a", nil}), ReadOptions{})
	const want = "price,at,word,count\n19.99,1970-01-01 00:00:00.123456789Z, a ,7\n-0.05,1970-01-01 00:00:00Z,a,7\n"
	if got := filled(t, file, CSV, 1); got != want {
		t.Errorf("got %q", got)
	}
}

func TestListsAreNotFilledAsText(t *testing.T) {
	type row struct {
		X    int32    `parquet:"x"`
		Tags []string `parquet:"tags,list"`
	}
	file := openString(t, parquetOf(t, row{1, []string{"a"}}), ReadOptions{Drop: []string{"tags"}})
	gaps, err := file.Gaps(file.Frame.Schema)
	if err == nil {
		_, err = gaps.NewWriter(new(bytes.Buffer), CSV, 1)
	}
	if err == nil || !strings.Contains(err.Error(), "as Parquet") {
		t.Errorf("got %v", err)
	}
}
