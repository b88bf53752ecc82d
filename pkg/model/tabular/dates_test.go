package tabular

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/internal/must"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func TestTiedDatesStayCloseBesideAWeekdayColumn(t *testing.T) {
	const monday, hour, day = 1641168000, 3600, 86400
	columns := []table.Column{
		{Name: "weekday", Kind: table.Integer},
		{Name: "opened", Kind: table.Date, Layout: time.DateTime, Tick: 1},
		{Name: "closed", Kind: table.Date, Layout: time.DateTime, Tick: 1},
	}
	weekday := func(v float64) float64 { return math.Mod(math.Floor((v-monday)/day), 7) }
	m := train(makeTable(1500, columns, func(random *rand.Rand) []float64 {
		opened := float64(monday + random.IntN(300*day))
		return []float64{weekday(opened), opened, opened + math.Ceil(5*hour*random.ExpFloat64())}
	}), Options{})
	for _, given := range []string{"closed=2022-06-08 12:00:00", "closed=2022-06-08 06:00:00..2022-06-08 18:00:00"} {
		rows := sample(m, 500, given)
		near(t, given+": the share of gaps over a day", share(rows, func(i int) bool { return rows.At(i, 2)-rows.At(i, 1) > day }), 0, 0.1)
		near(t, given+": the share of wrong weekdays", share(rows, func(i int) bool { return rows.At(i, 0) != weekday(rows.At(i, 1)) }), 0, 0)
	}

	blank := []float64{math.NaN()}
	best := sampleGiven(m, 1, must.Get(m.table.BestRows(table.NewFrame(m.table.Columns, [][]float64{{2}, blank, blank}))))
	near(t, "the hours between two best guesses", (best.At(0, 2)-best.At(0, 1))/hour, 5, 4)
}
