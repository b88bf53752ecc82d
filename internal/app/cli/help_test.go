package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

// commands returns the parser's own account of every command.
func commands() []*kong.Node {
	return kong.Must(&grammar{}, helpVariables()).Model.Children
}

func help(t *testing.T, args ...string) string {
	t.Helper()
	var text strings.Builder
	if status := Run(t.Context(), args, &text, &text); status != 0 {
		t.Fatalf("%s: status %d:\n%s", args, status, &text)
	}
	return text.String()
}

// described returns the flags that a help describes. Those that take a value end in "=".
func described(help string) (flags []string) {
	for _, match := range regexp.MustCompile(`(?m)^  (?:-\w, |    )?(--[\w-]+=?)`).FindAllStringSubmatch(help, -1) {
		flags = append(flags, match[1])
	}
	return flags
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, c := range commands() {
		text := help(t, c.Name, "--help")
		if !regexp.MustCompile(`(?s)\nExample.*\bebb ` + c.Name + `\b.*\nFlags:`).MatchString(text) {
			t.Errorf("the help of %s has no example:\n%s", c.Name, text)
		}
	}
}

func TestNoHelpLeavesOutAFlag(t *testing.T) {
	for _, c := range commands() {
		var want []string
		for _, flag := range slices.Concat(c.AllFlags(true)...) {
			if flag.Group == nil && slices.Contains(c.Flags, flag) && !slices.Contains(strings.Fields(c.Tag.Get("common")), flag.Name) {
				t.Errorf("%s --%s is neither common nor in a group", c.Name, flag.Name)
			}
			want = append(want, "--"+flag.Name)
		}
		slices.Sort(want)
		for _, asked := range []string{"--help", "--help-all"} {
			text, more, _ := strings.Cut(strings.ReplaceAll(help(t, c.Name, asked), "[no-]", ""), "describes:\n")
			var got []string
			for _, flag := range append(described(text), regexp.MustCompile(`--\S+`).FindAllString(more, -1)...) {
				got = append(got, strings.TrimSuffix(flag, "="))
			}
			if slices.Sort(got); !slices.Equal(got, want) || asked == "--help-all" && more != "" {
				t.Errorf("%s %s has the flags\n%s, and not\n%s", c.Name, asked, got, want)
			}
		}
	}
}

func TestHelpDescribesFewFlags(t *testing.T) {
	for _, c := range commands() {
		if flags := described(help(t, c.Name, "--help")); len(flags) > 12 {
			t.Errorf("%s --help describes %s", c.Name, flags)
		}
	}
	want := []string{"--help", "--help-all", "--quiet", "--rows=", "--output=", "--report="}
	if got := described(help(t, "sample", "--help")); !slices.Equal(got[:len(want)], want) {
		t.Errorf("sample --help describes %s", got)
	}
}
