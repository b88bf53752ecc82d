package related

import (
	"context"
	"slices"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// compareIdentifiers looks for leaks in a table that has only identifiers. A constant column stands for the rest.
func (s *study) compareIdentifiers(ctx context.Context, t int, scope quality.Scope, result *Table) error {
	names := s.own(0, t).Schema.Names()
	if len(names) == 0 {
		return nil
	}
	constant, places := table.Column{Name: strings.Join(names, "") + "_", Kind: table.Integer}, []int{0}
	for j := range names {
		places = append(places, j)
	}
	var frames [2]*table.Frame
	for side := range frames {
		own := s.own(side, t)
		frames[side] = own.Select(places).Edit([]table.Edit{{Column: constant, Cells: make([]float64, own.Rows)}})
	}
	_, j, err := s.assess(ctx, scope, frames)
	if err != nil {
		return err
	}
	result.Identifiers = slices.DeleteFunc(j.Privacy.Rare, func(r quality.Rare) bool { return slices.Contains(r.Columns, constant.Name) })
	result.faults = slices.DeleteFunc(j.Verdict.Faults, func(f quality.Fault) bool { return f.Kind != quality.RareFault })
	return nil
}
