package cli

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestACommandChecksEveryFlagThatItLists(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "x\n"
	for i := range 300 {
		text += fmt.Sprintln(float64(i*i%101) / 8)
	}
	if err := os.WriteFile("x.csv", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("m.yaml", []byte("{kind: mixture, means: [[0]], variances: [1]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	// Any text is a spelling of a blank, a command or a file to write. NATS's flags apply only to a connection.
	free := regexp.MustCompile(`^--(blank|not-blank|exec|html|stream|nats.*)=`)
	for _, line := range []string{
		"sample m.yaml -n 2 --grid karras", "impute x.csv", "noise x.csv --sigma 1", "denoise x.csv --sigma 1",
		"denoise x.csv --sigma 1 --model m.yaml", "train x.csv -o m.safetensors --updates 1 --width 16", "inspect x.csv",
		"inspect m.yaml", "compare x.csv x.csv", "bound m.yaml -n 16 --grid karras",
	} {
		args := strings.Fields(line)
		if status := Run(t.Context(), args, io.Discard, io.Discard); status != 0 {
			t.Fatalf("%s: status %d", line, status)
		}
		for _, flag := range described(help(t, args[0], "--help-all")) {
			if !strings.HasSuffix(flag, "=") || free.MatchString(flag) {
				continue
			}
			var stdout strings.Builder
			if Run(t.Context(), append(args, flag+"garbage"), &stdout, io.Discard) == 0 || stdout.Len() > 0 {
				t.Errorf("%s takes %sgarbage", line, flag)
			}
		}
	}
}

func TestACommandListsNoFlagThatItAlwaysRefuses(t *testing.T) {
	for command, absent := range map[string]string{
		"noise": "--steps= --solver= --grid= --sigma-max= --sigma-min= --sigmas= --precision=",
	} {
		for _, flag := range described(help(t, command, "--help-all")) {
			if slices.Contains(strings.Fields(absent), flag) {
				t.Errorf("%s lists %s", command, flag)
			}
		}
	}
}
