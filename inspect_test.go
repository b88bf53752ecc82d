package ebb

import (
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// firstRelease is a model whose history says nothing of protection.
type firstRelease struct{ *network.Model }

func (firstRelease) History() model.History { return model.History{Rows: 8} }

func TestInspectSaysWhetherAModelOfPointsIsProtected(t *testing.T) {
	var e Engine
	defer e.Close()
	rows, err := e.Read(t.Context(), Input{Path: "-", Read: table.ReadOptions{Points: true, Stdin: strings.NewReader("1\n2\n3\n4\n5\n6\n7\n8\n")}})
	if err != nil {
		t.Fatal(err)
	}
	for threshold, want := range map[int]string{0: "only what 5 or more share", 1: "protection is off"} {
		m, err := network.Train(t.Context(), rows, network.Options{Width: 16, Updates: 1, MinSubjects: threshold})
		if err != nil {
			t.Fatal(err)
		}
		for m, want := range map[model.Model]string{m: want, firstRelease{m}: "not protected"} {
			if got := inspectModel(m).Privacy.Lines()[0]; !strings.Contains(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}
