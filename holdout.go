package ebb

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/internal/mlp"
	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A report holds out a fifth of the rows, and no more than the verdict reads.
const (
	heldOutPart = 5
	maxHeldOut  = 20_000
)

// holdOut splits rows at random, and keeps their order. The rows of a subject stay together, as do the copies of a row.
func holdOut(rows *table.Frame, o TrainOptions) (learnt, heldOut *table.Frame, err error) {
	if _, err := o.protect(rows); err != nil {
		return nil, nil, err
	}
	subjects := privacy.Census(rows, privacy.Options{Subjects: o.Subjects, Public: o.Public}).Groups()
	keys, many := make([]uint64, rows.Rows), math.MaxInt
	var cells []float64
	for i := range keys {
		if subjects != nil {
			keys[i] = uint64(subjects[i])
			continue
		}
		cells, many = cells[:0], privacy.DefaultMinSubjects
		for j := range rows.Schema.Width() {
			if rows.Schema.IsPoints() || rows.Schema.Columns[j].Kind != table.Identifier {
				cells = append(cells, rows.At(i, j))
			}
		}
		keys[i] = mlp.Hash(cells)
	}
	count := min(rows.Rows/heldOutPart, maxHeldOut)
	if count < privacy.DefaultMinSubjects {
		return nil, nil, advice.Mark(ErrOptions, advice.Errorf("%s cannot spare a fifth for %s: it needs %d",
			wording.Count(rows.Rows, "row"), advice.Field("Report"), heldOutPart*privacy.DefaultMinSubjects))
	}
	pick := func(some []int32) *table.Frame {
		places := make([]int, len(some))
		for k, i := range some {
			places[k] = int(i)
		}
		slices.Sort(places)
		return rows.Pick(places)
	}
	kept, held := mlp.Split(keys, count, many, rand.New(rand.NewPCG(o.Seed, heldOutPart)))
	return pick(kept), pick(held), nil
}

// tooRare returns the share of rows with a level that a model's columns lack.
func tooRare(rows *table.Frame, kept *table.Schema) float64 {
	lost := map[int]bool{}
	for j := range kept.Columns {
		real := &rows.Schema.Columns[j]
		if real.Kind != table.Category || kept.Columns[j].Kind != table.Category {
			continue
		}
		levels := real.LevelsIn(&kept.Columns[j])
		for i := range rows.Rows {
			if v := rows.At(i, j); !math.IsNaN(v) && !(levels[int(v)] >= 0) {
				lost[i] = true
			}
		}
	}
	return float64(len(lost)) / float64(rows.Rows)
}
