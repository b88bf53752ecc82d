package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestImputingInPartsChangesNoCell(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(line string) string {
		var stdout, stderr strings.Builder
		Run(t.Context(), strings.Fields(line), &stdout, &stderr)
		return stdout.String() + stderr.String()
	}
	text := "x,word\n"
	for i := range 60 {
		text += fmt.Sprintf("%s,%c\n", []string{"", fmt.Sprint(i), fmt.Sprint(-i), "7"}[i%4], 'a'+i%3)
	}
	for name, text := range map[string]string{"t.csv": text, "odd.csv": text + ",z\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run("train t.csv -o m.safetensors --updates 20 --width 16")

	const impute = "impute t.csv --model m.safetensors --seed 1 --draws 3"
	whole := run(impute)
	defer func(before int) { givenBytes = before }(givenBytes)
	givenBytes = 1
	if parts := run(impute); parts != whole || !strings.Contains(whole, "filled 15 blanks") {
		t.Errorf("in parts:\n%s\nwhole:\n%s", parts, whole)
	}
	if got := run("impute odd.csv --model m.safetensors"); !strings.Contains(got, `row 61: column "word" has no level "z"`) {
		t.Errorf("with an unseen level: %s", got)
	}
}
