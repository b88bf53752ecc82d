package ebb

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestImputingInPartsChangesNoCell(t *testing.T) {
	var e Engine
	defer e.Close()
	text := "x,word\n"
	for i := range 60 {
		text += fmt.Sprintf("%s,%c\n", []string{"", fmt.Sprint(i), fmt.Sprint(-i), "7"}[i%4], 'a'+i%3)
	}
	from := func(text string) Input {
		return Input{Path: "-", Read: table.ReadOptions{Stdin: strings.NewReader(text)}}
	}
	m := e.Untrained(from(text), TrainOptions{Updates: 20, Width: 16})
	impute := func(text string) string {
		var out strings.Builder
		filled, err := e.Impute(t.Context(), from(text), &Output{Writer: &out}, ImputeOptions{Model: m, Seed: 1, Draws: 3})
		return fmt.Sprintf("%s%+v %v", &out, filled, err)
	}

	whole := impute(text)
	defer func(before int) { givenBytes = before }(givenBytes)
	givenBytes = 1
	if parts := impute(text); parts != whole || !strings.HasSuffix(whole, fmt.Sprintf("%+v <nil>", Imputed{Blanks: 15, Incomplete: 15, Rows: 60})) {
		t.Errorf("in parts:\n%s\nwhole:\n%s", parts, whole)
	}
	if got := impute(text + ",z\n"); !strings.Contains(got, `row 61: column "word" has no level "z"`) {
		t.Errorf("with an unseen level: %s", got)
	}
}

func TestABlankThatBelongsIsNotCountedAsFilled(t *testing.T) {
	var e Engine
	defer e.Close()
	text := "smokes,daily,age\n"
	for i := range 200 {
		age := fmt.Sprint(20 + i*7%53)
		if i%25 == 0 {
			age = ""
		}
		text += []string{"no,,", fmt.Sprintf("yes,%d,", 1+i%19)}[i%2] + age + "\n"
	}
	var out strings.Builder
	in := Input{Path: "-", Read: table.ReadOptions{Stdin: strings.NewReader(text)}}
	got, err := e.Impute(t.Context(), in, &Output{Writer: &out}, ImputeOptions{Train: TrainOptions{Updates: 20, Width: 16}, Draws: 2})
	if want := (Imputed{Blanks: 8, Incomplete: 8, Rows: 200, Belonging: 100}); err != nil || got != want {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
}

func TestABlankIsFilledWhereALookupHasNoEntry(t *testing.T) {
	var e Engine
	defer e.Close()
	text := "item,price\nrare,\n"
	for i := range 1200 {
		text += fmt.Sprintf("%c,%d\n", 'a'+i%12, 3+i%12*7)
	}
	var out strings.Builder
	in := Input{Path: "-", Read: table.ReadOptions{Stdin: strings.NewReader(text)}}
	got, err := e.Impute(t.Context(), in, &Output{Writer: &out}, ImputeOptions{Train: TrainOptions{Updates: 20, Width: 16}})
	if err != nil || got.Blanks != 1 || strings.Contains(out.String(), ",\n") {
		t.Errorf("got %+v, %v", got, err)
	}
}
