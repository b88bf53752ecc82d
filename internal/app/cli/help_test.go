package cli

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for field := range reflect.TypeFor[grammar]().Fields() {
		if _, isCommand := field.Tag.Lookup("cmd"); !isCommand {
			continue
		}
		var help strings.Builder
		name := strings.ToLower(field.Name)
		status := Run(t.Context(), []string{name, "--help"}, &help, &help)
		if example := regexp.MustCompile(`(?s)\nExample.*\bebb ` + name + `\b.*\nFlags:`); status != 0 || !example.MatchString(help.String()) {
			t.Errorf("the help of %s has no example:\n%s", name, &help)
		}
	}
}
