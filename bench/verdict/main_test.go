package main

import (
	"slices"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/quality"
)

func TestHonestSamplesPass(t *testing.T) {
	for _, p := range madeUp() {
		for seed := range uint64(2) {
			if _, j := trial(&p, faults[0], 300, seed); !j.Verdict.Passes() {
				t.Errorf("%s, seed %d: %s", p.name, seed, j.Verdict.Sentence)
			}
		}
	}
}

func TestEachFaultIsFlaggedAndNamed(t *testing.T) {
	type finding struct {
		kind   quality.FaultKind
		column string
		size   [2]float64
	}
	for k, want := range []finding{
		{quality.RepeatFault, "", [2]float64{0.99, 1}},
		{quality.ColumnFault, "km", [2]float64{0.3, 0.9}},
		{quality.PairFault, "fare", [2]float64{0.3, 0.7}},
		{quality.RuleFault, "end", [2]float64{0.09, 0.11}},
		{quality.ColumnFault, "km", [2]float64{0.03, 0.08}},
		{quality.CopyFault, "", [2]float64{0.97, 1}},
	} {
		_, j := trial(&madeUp()[0], faults[k+1], 800, 0)
		if !slices.ContainsFunc(j.Verdict.Faults, func(f quality.Fault) bool {
			named := want.column == "" || slices.Contains(f.Columns, want.column)
			return f.Bad && f.Kind == want.kind && named && f.Size >= want.size[0] && f.Size <= want.size[1]
		}) {
			t.Errorf("%s: want %+v in %+v", faults[k+1].name, want, j.Verdict)
		}
	}
}

func TestTheClassifierSeesABrokenParity(t *testing.T) {
	_, j := trial(&madeUp()[4], faults[3], 300, 0)
	if f := j.Verdict.Faults[len(j.Verdict.Faults)-1]; f.Kind != quality.JointFault || len(f.Columns) != 3 || slices.Contains(f.Columns, "d") {
		t.Errorf("%+v", j.Verdict)
	}
}
