package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

var oddColumns = []table.Column{whole("a"), whole("b"), decimal("v(g)", 2), whole("unit price"), whole("2"), levels("kind", "x y"), dates("at", 1)}

var parsed = map[string]string{
	"a<=b":                           "a <= b",
	"a > b":                          "b < a",
	"a+b == v(g)":                    `"v(g)" = a + b`,
	`a = unit price*"2" / (b-2)`:     `a = "unit price" * "2" / (b - 2)`,
	"0 <= a":                         "a >= 0",
	"a < -b - -1.5e1":                "a < -1 * b - -15",
	"a = max(b - 1,min(v(g), 3), 0)": `a = max(b - 1, min("v(g)", 3), 0)`,
	"a = max(b, 0":                   `it ends where ")" should follow`,
	"a":                              "it ends where <, <=, =, >= or > should follow",
	"a <= c":                         `there is no such column: "c"`,
	"a + 1 = b + 2":                  "one side must be a single column",
	"a = (b":                         `it ends where ")" should follow`,
	"a = a + b":                      "it names a column twice",
	"a <= kind":                      `column "kind" is of kind category, which does not suit the rule`,
	"a <= at":                        `only one of "a" and "at" holds dates`,
	"a < b < 3":                      `the end should stand at "< 3"`,
}

func TestParse(t *testing.T) {
	for text, want := range parsed {
		e, err := parse(text, oddColumns)
		if err != nil && err.Error() != want || err == nil && e.rule.sentence() != want {
			t.Errorf("%s: %v, %+v", text, err, e)
		}
	}
}

// FuzzParse checks that a rule's sentence reads as the same sentence.
func FuzzParse(f *testing.F) {
	for text := range parsed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := parse(text, oddColumns)
		if err != nil {
			return
		}
		sentence, _, _ := strings.Cut(e.rule.sentence(), ", with")
		again, err := parse(sentence, oddColumns)
		if len(sentence) <= maxRuleBytes && (err != nil || again.rule.sentence() != e.rule.sentence()) {
			t.Errorf("%q is spelled %q: %v", text, sentence, err)
		}
	})
}

func TestAStatedRuleHoldsThoughRealRowsBreakIt(t *testing.T) {
	f := discounted(0).frame(500, 1)
	var notes []string
	s := find(t, f, Options{Add: []string{"a < b", "total > 2 * a + 10"}, Note: func(text string) { notes = append(notes, text) }})
	if len(notes) != 2 || !strings.Contains(notes[0], "of 500 real rows break the rule a < b") {
		t.Error(notes)
	}
	for seed := range uint64(50) {
		if x := mustDraw(t, s, f, nil, seed); x[0] >= x[1] || x[2] != x[0]+x[1] || x[2] <= 2*x[0]+10 {
			t.Fatal(x)
		}
	}
}

func TestRulesAreDroppedBySentenceOrColumn(t *testing.T) {
	f := examples["orders"].frame(1500, 1)
	got := find(t, f, Options{Drop: []string{"shipped", "product decides price", "total=tax+net"}}).Sentences()
	slices.Sort(got)
	if !slices.Equal(got, []string{"net = price * quantity", "tax = 0.19 * net"}) {
		t.Error(got)
	}
	if _, err := Find(t.Context(), protect(t, f, privacy.Options{}), Options{Drop: []string{"price decides product"}}); err == nil {
		t.Error("a rule that was not found was dropped")
	}
}
