package onehot_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/columns/onehot"
	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestDecodeKeepsToWhatIsGiven(t *testing.T) {
	c := must.Get(onehot.Fit(people(20000)))
	for _, want := range []struct {
		condition string
		column    int
		lo, hi    float64
	}{
		{"income=<=50K", 0, 0, 0},
		{"age=30", 1, 30, 30},
		{"2=30", 1, 30, 30},
		{"age=59.5..80", 1, 60, 80},
		{"age=85..", 1, 85, 90},
		{"age=", 1, math.NaN(), math.NaN()},
		{"gain=0", 2, 0, 0},
		{"gain=1234.56", 2, 1234.56, 1234.56},
		{"gain=..5", 2, 0, 5},
		{"rooms=3..20", 3, 3, 10},
		{"town=town 0077", 4, 77, 77},
		{"born=1970-01-11..1970-02-01", 5, 10 * 86400, 31 * 86400},
		{"one=2.5", 6, 2.5, 2.5},
	} {
		x := noise(c, 300)
		x.Given = slices.Repeat(must.Get(c.Given([]string{want.condition})), x.Rows)
		for _, v := range c.Decode(x).AppendColumn(nil, want.column) {
			if !same(v, want.lo) && !(want.lo <= v && v <= want.hi) {
				t.Fatalf("%s: decoded %v", want.condition, v)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	c := must.Get(onehot.Fit(people(20000)))
	for conditions, want := range map[string]string{
		"income=>50k":    `the nearest is ">50K"`,
		"income=":        "had no blanks",
		"age=200":        "the nearest value is 90",
		"age=1e300":      "the nearest value is 90",
		"age=0..5":       "the nearest value is 17",
		"age=100..":      "the nearest value is 90",
		"age=30.25":      "the nearest value is 30",
		"age=30.1..30.9": "has nothing at",
		"age=50..40":     "ends before it starts",
		"age=old":        "holds numbers",
		"rooms=8":        "the nearest value is 10",
		"rooms=4..5":     "the nearest value is 3",
		"key=1":          "identifiers",
		"empty=x":        "no level",
		"height=2":       "no column",
		"age":            "COLUMN=VALUE",
		"age=30 age=31":  "twice",
	} {
		if _, err := c.Given(strings.Fields(conditions)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", conditions, err, want)
		}
	}
}

func TestGivenRowsFillBlanksAndKeepCells(t *testing.T) {
	f := people(3000)
	c := must.Get(onehot.Fit(f))
	x := noise(c, f.Rows)
	x.Given = must.Get(c.GivenRows(f))
	filled := c.Decode(x)
	for j := range 7 {
		for i := range f.Rows {
			if was, got := f.At(i, j), filled.At(i, j); math.IsNaN(got) || !math.IsNaN(was) && got != was {
				t.Fatalf("row %d, column %d: %v became %v", i, j, was, got)
			}
		}
	}
}

func TestLevelsOfAnotherFileAreMatchedByText(t *testing.T) {
	frame := func(levels []string, cells ...float64) *table.Frame {
		return table.NewFrame(&table.Schema{Columns: []table.Column{{Name: "c", Kind: table.Category, Levels: levels}}}, [][]float64{cells})
	}
	c := must.Get(onehot.Fit(frame([]string{"a", "b", "c"}, 0, 1, 2)))
	x := noise(c, 1)
	x.Given = must.Get(c.GivenRows(frame([]string{"c"}, 0)))
	if got := c.Decode(x).At(0, 0); got != 2 {
		t.Errorf("decoded level %v", got)
	}
	if _, err := c.GivenRows(frame([]string{"a", "bb"}, 0, 0, 1).Pick([]int{2})); err == nil || !strings.Contains(err.Error(), `row 3: column "c" has no level "bb"`) {
		t.Errorf("with an unseen level: %v", err)
	}
}
