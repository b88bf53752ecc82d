package command

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/ebb-sampler/ebb/internal/advice"
)

func TestOptionsAreFieldsInGoAndFlagsInACommand(t *testing.T) {
	inner := advice.Mark(io.EOF, advice.Errorf("say %s or %s", advice.Set("DateOrder", "dmy"), advice.Set("Header", false)))
	err := Usage("a.csv: %w", errors.Join(advice.Errorf("%s: %w", advice.Entry("Types", "x", "real"), inner)))
	note := advice.Sprintf("see %s", advice.Field("FirstRow"))
	if got := fmt.Sprintf("%v; %v", err, note); got != `a.csv: Types["x"]=real: say DateOrder=dmy or Header=false; see FirstRow` {
		t.Errorf("in Go: %s", got)
	}
	if got := Sprintf("%v; %v", err, note); got != `a.csv: --type "x=real": say --date-order dmy or --no-header; see --first-row` {
		t.Errorf("in a command: %s", got)
	}
	if !errors.Is(err, io.EOF) {
		t.Error("the sentinel is lost")
	}
}

func TestAColumnWithoutANameIsStillAKey(t *testing.T) {
	if got := Sprintf("%s", advice.Entry("Types", "", "real")); got != `--type "=real"` {
		t.Errorf("got %s", got)
	}
}
