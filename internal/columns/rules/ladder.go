package rules

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// A ladder says that a number changes by a fixed amount at even steps of a quantity: an age with
// each year of a date of birth, or a number of boxes with each 10 kg.
type ladder struct {
	Of     int `json:"of"`
	Column int `json:"column"`
	// The column is Cell on the rung that begins at Origin, and Rise more on each later one.
	Origin float64 `json:"origin"`
	Cell   float64 `json:"cell"`
	Rise   float64 `json:"rise"`
	// A rung is Width wide, or else some calendar Months.
	Width  float64 `json:"width,omitempty"`
	Months int     `json:"months,omitempty"`

	of, column *table.Column
}

const meanMonth = 365.2425 * day / 12

func (l *ladder) bind(columns []table.Column) error {
	if err := errors.Join(checkColumns(columns, isQuantity, l.names()...), checkColumns(columns, (*table.Column).IsNumber, l.Column)); err != nil {
		return err
	}
	l.of, l.column = &columns[l.Of], &columns[l.Column]
	byMonths := l.Months > 0 && l.Months <= 1200 && isDate(l.of) && allDates.has(l.Origin)
	if l.Rise == 0 || !(l.Width > 0 && l.Months == 0 || l.Width == 0 && byMonths) {
		return errors.New("its steps are out of range")
	}
	return nil
}

func (l *ladder) names() []int         { return []int{l.Of, l.Column} }
func (l *ladder) precedence() [][2]int { return [][2]int{{l.Of, l.Column}} }

func (l *ladder) sentence() string {
	way, width := "up", spellNumber(l.Width)
	if l.Rise < 0 {
		way = "down"
	}
	switch {
	case l.Months > 0 && l.Months%12 == 0:
		width = wording.Count(l.Months/12, "year")
	case l.Months > 0:
		width = wording.Count(l.Months, "month")
	case isDate(l.of) && l.Width > day:
		width = spellNumber(l.Width/day) + " days"
	case isDate(l.of) || l.of.Kind == table.Duration:
		width = spellDuration(l.Width)
	}
	return fmt.Sprintf("%s goes %s by %s for every %s in %s",
		spellName(l.column.Name), way, spellNumber(math.Abs(l.Rise)), strings.TrimPrefix(width, "1 "), spellName(l.of.Name))
}

// start returns where a rung begins.
func (l *ladder) start(rung float64) float64 {
	if l.Months == 0 {
		// A little before, so that a cell on the very edge survives the error of the sum.
		return l.Origin + float64(rung*l.Width) - float64(1e-9*l.Width)
	}
	const mostMonths = 12 * 10_000
	months := max(-mostMonths, min(mostMonths, rung*float64(l.Months)))
	wall := l.of.Wall(l.Origin)
	// From the 31st, a short month's rung begins on the 1st of the next.
	moved := float64(civil(wall).AddDate(0, int(months), 0).Unix())
	return l.of.FromWall(min(moved, monthStart(wall, 1, time.Month(months)+1)))
}

func (l *ladder) rungOf(v float64) float64 {
	rung := math.Floor((v - l.Origin) / (l.Width + float64(float64(l.Months)*meanMonth)))
	switch {
	case v < l.start(rung):
		return rung - 1
	case v >= l.start(rung+1):
		return rung + 1
	}
	return rung
}

func (l *ladder) cellAt(v float64) float64 {
	return l.column.Round(l.Cell + float64(l.Rise*l.rungOf(v)))
}

func (l *ladder) decide(row []float64) float64 {
	if isBlank(row[l.Of]) {
		return math.NaN()
	}
	return l.cellAt(row[l.Of])
}

func (l *ladder) judge(row []float64) verdict { return judgeDecided(l, row, l.Column) }

func (l *ladder) narrow(r *Row) bool {
	of, d := &r.domains[l.Of], &r.domains[l.Column]
	a, b := l.cellAt(of.Lo), l.cellAt(of.Hi)
	if !r.clip(l.Column, min(a, b), max(a, b)) {
		return false
	}
	const room = 1e-9 // of a rung
	a, b = (d.Lo-l.Cell)/l.Rise, (d.Hi-l.Cell)/l.Rise
	first, last := math.Ceil(min(a, b)-room), math.Floor(max(a, b)+room)
	return r.clip(l.Of, l.start(first), math.Nextafter(l.start(last+1), math.Inf(-1)))
}
