package ebb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/advice"
	"github.com/ebb-sampler/ebb/internal/lists"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/tabular"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// suspect is the surprise that about one of a model's own rows in a thousand has at most.
const suspect = 7

// scoreCells returns the lines of [Engine.Likelihood] for a table, and their summary.
func (e *Engine) scoreCells(ctx context.Context, m model.Model, rows *table.Frame, o LikelihoodOptions) (*table.Frame, string, error) {
	revealed, ok := m.(*tabular.Model)
	if !ok {
		return nil, "", errors.New("a likelihood needs a model of a table from this release: train it again")
	}
	scores := make([]tabular.Score, rows.Rows)
	err := e.inParts(ctx, rows.Rows, 4096, func(ctx context.Context, i, j int) error {
		part := make([]int, j-i)
		for k := range part {
			part[k] = i + k
		}
		return revealed.Score(ctx, scores[i:j], rows.Pick(part))
	})
	if err != nil {
		return nil, "", err
	}
	surprise := func(i int) float64 { return scores[i].Surprise }
	own := m.Codec().Schema()
	from, _ := rows.Schema.Locate(own) // they have been located before
	value := func(i int) string {
		j := from[scores[i].Column]
		if c := &rows.Schema.Columns[j]; scores[i].Reason != "" && c.Kind != table.Identifier && !math.IsNaN(rows.At(i, j)) {
			return c.Format(rows.At(i, j))
		}
		return ""
	}
	order, schema := worstFirst(rows.Rows, o.Worst, surprise), scoreSchema(false)
	columns := [][]float64{
		cellsOf(order, rowNumber), cellsOf(order, func(i int) float64 { return scores[i].LogLikelihood }), cellsOf(order, surprise),
		textCells(&schema.Columns[3], order, func(i int) string { return own.Name(scores[i].Column) }),
		textCells(&schema.Columns[4], order, value),
		textCells(&schema.Columns[5], order, func(i int) string { return scores[i].Expected }),
		textCells(&schema.Columns[6], order, func(i int) string { return scores[i].Reason }),
	}
	if suspects := summariseCells(scores); o.Worst == 0 && suspects.count > 0 {
		e.note("%d of %d rows have a surprise over %d, the worst being row %d: %s lists them",
			suspects.count, rows.Rows, suspect, suspects.worst+1, advice.Set("Worst", suspects.count))
	}
	all := lists.UpTo[int](rows.Rows)
	mean := meanOf(cellsOf(all, func(i int) float64 { return scores[i].LogLikelihood }))
	return table.NewFrame(schema, columns), fmt.Sprintf("the mean log likelihood is %.6g", mean), nil
}

func summariseCells(scores []tabular.Score) (s struct{ count, worst int }) {
	for i, score := range scores {
		if score.Surprise > suspect {
			s.count++
		}
		if score.Surprise > scores[s.worst].Surprise {
			s.worst = i
		}
	}
	return s
}

// textCells returns the cells of a column of text, and gives it its levels. An empty text is a blank.
func textCells(c *table.Column, rows []int, text func(row int) string) []float64 {
	texts, places := make([]string, len(rows)), map[string]float64{}
	for k, i := range rows {
		texts[k] = text(i)
		places[texts[k]] = math.NaN()
	}
	c.Levels = slices.DeleteFunc(slices.Sorted(maps.Keys(places)), func(level string) bool { return level == "" })
	for k, level := range c.Levels {
		places[level] = float64(k)
	}
	cells := make([]float64, len(rows))
	for k, level := range texts {
		cells[k] = places[level]
	}
	return cells
}
