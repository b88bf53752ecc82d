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
	if parts := impute(text); parts != whole || !strings.HasSuffix(whole, "{Blanks:15 Incomplete:15 Rows:60} <nil>") {
		t.Errorf("in parts:\n%s\nwhole:\n%s", parts, whole)
	}
	if got := impute(text + ",z\n"); !strings.Contains(got, `row 61: column "word" has no level "z"`) {
		t.Errorf("with an unseen level: %s", got)
	}
}
