package table

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

const everyKind = `z,n,on,at,clock,ok,said,level,email
1.5,3,2024-01-31,2024-01-31 10:00:00.250,09:30:00,true,yes,"a, ""b""",a@example.org
,-4,1960-02-01,1969-12-31 23:59:59.500,23:59:59,false,no,é,
0.25,,,,,,,"a, ""b""",b@example.org
`

func checkJSON(t testing.TB, f *Frame) {
	t.Helper()
	for i := range f.Rows {
		if row := f.AppendJSON(nil, i); !json.Valid(row) {
			t.Fatalf("not JSON: %s", row)
		}
	}
}

func TestFormatsCarryEveryKind(t *testing.T) {
	f := mustRead(t, everyKind, ReadOptions{})
	want := strings.NewReplacer("a@example.org", "fake-1", "b@example.org", "fake-3").Replace(everyKind)
	for _, format := range []Format{CSV, TSV, "csv.gz", Parquet} {
		if got := written(t, CSV, mustRead(t, written(t, format, f), ReadOptions{})); got != want {
			t.Errorf("through %s:\n%s", format, got)
		}
	}
	const row = `{"z":null,"n":-4,"on":"1960-02-01","at":"1969-12-31 23:59:59.500","clock":"23:59:59","ok":false,"said":"no","level":"é","email":null}` + "\n"
	if got := written(t, JSONLines, f.Slice(1, 2)); got != row {
		t.Errorf("JSON: %s", got)
	}
	data, _ := f.AppendBinary(nil)
	back, err := ParseFrame(f.Schema, f.Rows, data)
	if err != nil || written(t, CSV, back) != want {
		t.Errorf("through the binary form: %v", err)
	}
}

func TestBytesDoNotDependOnFrames(t *testing.T) {
	f := mustRead(t, "x,y\n"+repeat(60_000, func(i int) string { return strconv.Itoa(i) + ".5," + strconv.Itoa(i%7) }), ReadOptions{})
	var parts []*Frame
	for i := 0; i < f.Rows; i += 777 {
		parts = append(parts, f.Slice(i, min(f.Rows, i+777)))
	}
	for _, format := range []Format{CSV, "jsonl.gz", Parquet, NPY} {
		if written(t, format, f) != written(t, format, parts...) {
			t.Errorf("%s differs", format)
		}
	}
}

func TestFormulasStayText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "+cmd|x!A0": "'+cmd|x!A0", "\t=1": "\"'\t=1\"", "a;=1": `"a;=1"`,
		"-": "-", "+": "+", "<=50K": "<=50K", "-5": "-5", "-1.5%": "-1.5%", "A-": "A-",
	} {
		s := &Schema{Columns: []Column{{Name: text, Kind: Category, Levels: []string{text}}}}
		if got := written(t, CSV, NewFrame(s, [][]float64{{0}})); got != want+"\n"+want+"\n" {
			t.Errorf("%q is written as %q", text, got)
		}
	}
	if level := mustRead(t, "x\n'=1+1\n", ReadOptions{}).Schema.Columns[0].Levels[0]; level != "=1+1" {
		t.Errorf("read back as %q", level)
	}
}

func TestNumbersAgreeWithStrconv(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		c := Column{Kind: Real, Decimals: rapid.IntRange(0, maxDecimals).Draw(t, "decimals"), Padded: true}
		values := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1e4, 1e4), rapid.Float64Range(-1e18, 1e18)), 1, 20).Draw(t, "values")
		cells := newGrowing()
		for i, v := range values {
			values[i] = c.Round(v)
			text := c.Format(values[i])
			r, ok := (&spelling{mark: '.', codes: true}).read(text)
			if want := strconv.FormatFloat(values[i], 'f', c.Decimals, 64); text != want || !ok || r.value != values[i] {
				t.Fatalf("%v is written as %s, not %s, and read as %v", values[i], text, want, r.value)
			}
			cells.add(values[i])
		}
		for i, v := range values {
			if cells.at(i) != v {
				t.Fatalf("%v is kept as %v", v, cells.at(i))
			}
		}
	})
}

func TestFloat32AgreesWithStrconv(t *testing.T) {
	for bits := math.Float32bits(1e-4); bits < math.Float32bits(1e7); bits += 1024 { // powers of two included
		for _, v := range []float32{math.Float32frombits(bits), -math.Float32frombits(bits + bits>>10%1024)} {
			if got, want := appendFloat32(nil, v), appendShortest(nil, float64(v), 32); !bytes.Equal(got, want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func npyFile(dtype, fortran, shape, data string) string {
	header := "{'descr': '" + dtype + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n"
	return npyMagic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data
}

func TestNpy(t *testing.T) {
	block := []float32{1, 2.5, -3, 4, 5, 6, 7, 1e-9}
	file := written(t, NPY, NewPoints(PointSchema(Float32, []int{2, 2}, nil), block))
	var back []float32
	if err := npy.Read(strings.NewReader(file), &back); err != nil || !slices.Equal(back, block) {
		t.Errorf("npyio reads %v, %v", back, err)
	}
	for text, want := range map[string]string{
		file: "1,2.5,-3,4\n5,6,7,1e-09\n",
		npyFile(">i2", "True", "(2, 3)", "\x00\x01\x00\x02\x00\x03\x00\x04\x00\x05\xff\xff"): "1,3,5\n2,4,-1\n",
		npyFile("|u1", "False", "(2,)", "\x01\xff"):                                          "1\n255\n",
	} {
		if got := written(t, CSV, mustRead(t, text, ReadOptions{})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for text, want := range map[string]string{
		file[:len(file)-1]: "truncated",
		npyFile("<f8", "False", "(900000000, 1)", ""):       "truncated",
		npyFile("<f8", "False", "(900000000, 900000)", ""):  "limit",
		npyFile("|O", "False", "(1,)", ""):                  "dtype",
		npyFile("<f4", "False", "(1,)", "\x00\x00\xc0\x7f"): "row 1 has NaN",
	} {
		if _, err := readText(text, ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	if _, err := NewWriter(io.Discard, NPY, mustRead(t, clean, ReadOptions{}).Schema, 1); err == nil {
		t.Error("an .npy file took a category")
	}
}

// FuzzMessage checks that whatever passes the checks on a schema and a frame can be written.
func FuzzMessage(f *testing.F) {
	for _, frame := range []*Frame{mustRead(f, everyKind, ReadOptions{}), NewPoints(PointSchema(Float64, []int{2}, nil), []float64{1, math.Inf(1)})} {
		schema, _ := json.Marshal(frame.Schema)
		data, _ := frame.AppendBinary(nil)
		f.Add(schema, data)
	}
	f.Fuzz(func(t *testing.T, schema, data []byte) {
		var s Schema
		if json.Unmarshal(schema, &s) != nil || s.Validate() != nil || s.Width() > 1000 {
			return
		}
		frame, err := ParseFrame(&s, len(data)/s.RowBytes(), bytes.Clone(data))
		if err != nil {
			return
		}
		checkJSON(t, frame)
		written(t, CSV, frame)
		written(t, Parquet, frame)
	})
}
