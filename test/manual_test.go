//go:build full && unix

package test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheReleasedManualsFlagsAndVariablesRemain(t *testing.T) {
	word := regexp.MustCompile(`[-$][\w-]+`)
	for line := range strings.Lines(string(must(os.ReadFile("testdata/manual.txt")))) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		program, names, _ := strings.Cut(line, ":")
		asked := "--help"
		if strings.HasPrefix(program, "ebb") {
			asked = "--help-all"
		}
		help := string(output(t, append(strings.Fields(program), asked)...))
		listed := word.FindAllString(strings.ReplaceAll(help, "--[no-]header", "--header --no-header"), -1)
		for name := range strings.FieldsSeq(names) {
			if !slices.Contains(listed, name) {
				t.Errorf("%s %s does not list %s", program, asked, name)
			}
		}
	}
}

// No flag stands for these variables, so no help lists them.
func TestTheReleasedManualsOtherVariablesRemain(t *testing.T) {
	if version := output(t, "EBB_KERNEL=go", "ebb", "version"); !regexp.MustCompile(`kernel go\b`).Match(version) {
		t.Errorf("with EBB_KERNEL=go the version is %s", version)
	}
	cache := t.TempDir()
	output(t, "EBB_CACHE="+cache, "ebb", "sample", "ring8", "--steps=7", "-n", "1")
	if len(must(os.ReadDir(cache))) == 0 {
		t.Error("EBB_CACHE is empty after a grid was fitted")
	}
	seen := filepath.Join(t.TempDir(), "seen")
	start(t, nil, "ebb", "sample", "--exec", "printenv EBB_MODEL_PROTOCOL >"+seen).wait(t)
	if got := bytes.TrimSpace(must(os.ReadFile(seen))); string(got) != "1" {
		t.Errorf("a model's process has EBB_MODEL_PROTOCOL=%s", got)
	}
}
