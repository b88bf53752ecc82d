package rules

import (
	"math"
	"slices"

	"github.com/ebb-sampler/ebb/internal/portable"
)

const (
	// sumBlock is the number of neighbouring columns among which a long sum is sought.
	sumBlock = 64
	// sumTrials is the number of small sets of rows that are tried, in the hope that one has no stray.
	sumTrials = 12
)

// guessSums finds columns that are linear in any number of others. It orthogonalises the
// columns one by one (Gram and Schmidt), and notes those of which only rounding is left.
func (f *finder) guessSums(columns []int) []guess {
	size := min(sumBlock, len(f.rows)/3)
	var blocks [][]int
	for from := 0; size > 2 && (from == 0 || from+size/2 < len(columns)); from += size / 2 {
		blocks = append(blocks, columns[from:min(from+size, len(columns))])
	}
	guesses := make([][]guess, len(blocks))
	f.each(len(blocks), func(f *finder, k int) {
		block, rows := f.completeRows(blocks[k])
		guesses[k] = f.dependents(block, rows[:min(len(rows), 2*screenRows)])
		few := len(block) + 8
		for trial := 0; trial < sumTrials && (trial+1)*few <= len(rows); trial++ {
			guesses[k] = append(guesses[k], f.dependents(block, rows[trial*few:][:few])...)
		}
	})
	return slices.Concat(guesses...)
}

// completeRows returns rows of the sample that have no blank in some columns. It gives up
// the columns with the most blanks until there are enough.
func (f *finder) completeRows(columns []int) (kept, rows []int) {
	kept = slices.Clone(columns)
	for {
		rows = rows[:0]
		blanks := make([]int, len(kept))
		for k := range min(len(f.rows), pairRows) {
			complete := true
			for place, j := range kept {
				if isBlank(f.sample[j][k]) {
					blanks[place]++
					complete = false
				}
			}
			if complete {
				rows = append(rows, k)
			}
		}
		if len(rows) >= min(3*len(kept)+8, len(f.rows)) {
			return kept, rows
		}
		worst := slices.Index(blanks, slices.Max(blanks))
		kept = slices.Delete(kept, worst, worst+1)
	}
}

// dependents returns a guess for each column that, in some rows, is linear in those before it.
func (f *finder) dependents(columns, rows []int) (guesses []guess) {
	var basis, recipes [][]float64 // unit vectors, and each as a combination of the columns
	for place, j := range columns {
		rest, recipe := f.centred(j, rows), make([]float64, len(columns))
		spread := math.Sqrt(portable.Dot(rest, rest))
		recipe[place] = 1
		for k, unit := range basis {
			along := portable.Dot(rest, unit)
			portable.AddScaled(rest, -along, unit)
			portable.AddScaled(recipe, -along, recipes[k][:place])
		}
		left := math.Sqrt(portable.Dot(rest, rest))
		rounding := f.columns[j].Step() * math.Sqrt(float64(len(rows)-len(basis)))
		if floor := max(rounding, 1e-6*spread); left <= floor && floor < spread/4 {
			negligible := max(6*left/math.Sqrt(float64(len(rows)-len(basis))), 1e-9*spread)
			guesses = append(guesses, sumGuesses(columns, recipe, recipes, negligible)...)
		}
		if left > 1e-7*spread {
			for k := range rest {
				rest[k] /= left
			}
			for k := range recipe {
				recipe[k] /= left
			}
			basis, recipes = append(basis, rest), append(recipes, recipe)
		}
	}
	return guesses
}

// centred returns a column's cells in some rows of the sample, less their mean.
func (f *finder) centred(column int, rows []int) []float64 {
	cells := make([]float64, len(rows))
	for k, row := range rows {
		cells[k] = f.sample[column][row] - f.sample[column][rows[0]]
	}
	centre := mean(cells)
	for k := range cells {
		cells[k] -= centre
	}
	return cells
}

// sumGuesses solves a combination that is about 0 for each column that matters in it.
// A column matters by the part of it that the others cannot stand in for.
func sumGuesses(columns []int, recipe []float64, recipes [][]float64, negligible float64) (guesses []guess) {
	var places []int
	for place, weight := range recipe {
		variance := 0.0
		for _, other := range recipes {
			variance += portable.Square(other[place])
		}
		if math.Abs(weight) > negligible*math.Sqrt(variance) {
			places = append(places, place)
		}
	}
	plain := !slices.ContainsFunc(places, func(place int) bool { return math.Abs(math.Abs(recipe[place])-1) > 0.02 })
	if len(places) < 3 || !plain && len(places) > 6 {
		return nil
	}
	for _, result := range places {
		g := guess{result: columns[result]}
		for _, place := range places {
			if place != result {
				g.terms, g.coefficients = append(g.terms, cell(columns[place])), append(g.coefficients, -recipe[place]/recipe[result])
			}
		}
		guesses = append(guesses, g)
	}
	return guesses
}
