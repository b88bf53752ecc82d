package rules

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/internal/columns/privacy"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func whole(name string) table.Column { return table.Column{Name: name, Kind: table.Integer} }

func decimal(name string, places int) table.Column {
	return table.Column{Name: name, Kind: table.Real, Decimals: places}
}

func levels(name, all string) table.Column {
	return table.Column{Name: name, Kind: table.Category, Levels: strings.Fields(all)}
}

func dates(name string, tick int) table.Column {
	return table.Column{Name: name, Kind: table.Date, Layout: time.DateTime, Tick: tick}
}

// monday is 3 January 2022.
const monday = 1641168000

func pick(r *rand.Rand, n int) float64 { return float64(r.IntN(n)) }
func cents(v float64) float64          { return math.RoundToEven(v*100) / 100 }

// An example is a made-up table, with the rules that it has by construction.
type example struct {
	columns []table.Column
	row     func(r *rand.Rand) []float64
	rules   []string
	// keeps checks a row without this package's help. It is nil where rules have exceptions.
	keeps func(x []float64) bool
}

func (e example) frame(rows int, seed uint64) *table.Frame {
	r, cells := rand.New(rand.NewPCG(seed, 7)), make([][]float64, len(e.columns))
	for range rows {
		for j, v := range e.row(r) {
			cells[j] = append(cells[j], v)
		}
	}
	return table.NewFrame(&table.Schema{Columns: e.columns}, cells)
}

func protect(t testing.TB, f *table.Frame, o privacy.Options) *privacy.Table {
	t.Helper()
	p, err := privacy.Protect(f, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func find(t testing.TB, f *table.Frame, o Options) *Set {
	t.Helper()
	s, err := Find(t.Context(), protect(t, f, privacy.Options{}), o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var prices = []float64{1.99, 4.99, 12.99, 19.99, 19.99, 35.99, 80.99, 149.99}

var examples = map[string]example{
	"orders": {
		columns: []table.Column{
			dates("ordered", day), levels("status", "cancelled shipped"), dates("shipped", day), levels("product", "a b c d e f g h"),
			decimal("price", 2), whole("quantity"), decimal("net", 2), decimal("tax", 2), decimal("total", 2),
		},
		row: func(r *rand.Rand) []float64 {
			ordered, status, product, quantity := monday+day*pick(r, 700), min(1, pick(r, 5)), pick(r, 8), 1+pick(r, 9)
			shipped, price := ordered+day*(1+pick(r, 4)), prices[int(product)]
			if status == 0 {
				shipped = math.NaN()
			}
			net := cents(price * quantity)
			return []float64{ordered, status, shipped, product, price, quantity, net, cents(net * 0.19), net + cents(net*0.19)}
		},
		rules: []string{
			"net = price * quantity", "tax = 0.19 * net", "total = net + tax", "product decides price",
			"shipped is 1 to 4 days after ordered", "shipped is blank exactly when status is cancelled",
		},
		keeps: func(x []float64) bool {
			return isBlank(x[2]) == (x[1] == 0) && !(x[2] < x[0]+day || x[2] > x[0]+4*day) && x[4] == prices[int(x[3])] &&
				x[6] == cents(x[4]*x[5]) && x[7] == cents(x[6]*0.19) && x[8] == cents(x[6]+x[7])
		},
	},
	"office": {
		columns: []table.Column{
			dates("opened", 1), levels("weekday", "Mon Tue Wed Thu Fri"), dates("month", day), whole("year"),
			{Name: "berlin", Kind: table.Date, Layout: time.RFC3339, Tick: 1, Offset: hour, Zone: "Europe/Berlin"},
		},
		row: func(r *rand.Rand) []float64 {
			return office(monday + 7*day*pick(r, 150) + day*pick(r, 5) + 9*hour + pick(r, 8*hour))
		},
		rules: []string{
			"weekday is the weekday of opened", "month is the first day of the month of opened", "year is the year of opened",
			"berlin is the wall-clock time of opened", "opened falls on Monday to Friday", "opened falls from 09:00 until 17:00",
		},
		keeps: func(x []float64) bool {
			want, h := office(x[0]), civil(x[0]).Hour()
			return h >= 9 && h < 17 && x[1] == want[1] && x[2] == want[2] && x[3] == want[3] && x[4] == want[4]
		},
	},
	"levels": {
		columns: []table.Column{
			levels("zone", "a b c d"), levels("tier", "x y z"), whole("fee"), whole("is_0"), whole("is_1"), whole("is_2"),
			levels("payment", "card cash"), decimal("tip", 2), levels("plan", "basic plus pro"), levels("support", "chat mail phone"),
		},
		row: func(r *rand.Rand) []float64 {
			zone, tier, payment, plan, support := pick(r, 4), pick(r, 3), pick(r, 2), pick(r, 3), pick(r, 3)
			x := []float64{zone, tier, fee(zone, tier), 0, 0, 0, payment, (1 - payment) * max(0, 9*r.Float64()-1), plan, min(support, 1+plan)}
			x[3+r.IntN(3)] = 1
			return x
		},
		rules: []string{
			"zone and tier decide fee", "exactly one of is_0, is_1 and is_2 is 1", "when payment is cash, tip is 0",
			"when plan is basic, support is not phone",
		},
		keeps: func(x []float64) bool {
			return x[2] == fee(x[0], x[1]) && x[3]+x[4]+x[5] == 1 && (x[6] == 0 || x[7] == 0) && (x[8] > 0 || x[9] < 2)
		},
	},
	"measures": {
		columns: []table.Column{
			decimal("height", 2), decimal("kg", 1), decimal("bmi", 1), decimal("lb", 1), decimal("celsius", 1), decimal("fahrenheit", 1),
			whole("a"), whole("b"), whole("c"), whole("d"), whole("rest"),
		},
		row: func(r *rand.Rand) []float64 {
			height, kg, celsius := 1.5+r.Float64()/2, 50+60*r.Float64(), pick(r, 400)/10
			a, b, c, d := pick(r, 90), pick(r, 90), pick(r, 90), pick(r, 90)
			return []float64{height, kg, kg / height / height, math.Round(10*kg) / 10 * 2.20462, celsius, 1.8*celsius + 32, a, b, c, d, a + b + c + d + 7}
		},
		rules: []string{
			"bmi = kg / (height * height), to the rounding", "lb = 2.20462 * kg", "fahrenheit = 1.8 * celsius + 32", "rest = a + b + c + d + 7",
		},
		keeps: func(x []float64) bool {
			return x[2] >= (x[1]-0.05)/(x[0]+0.005)/(x[0]+0.005)-0.0501 && x[2] <= (x[1]+0.05)/(x[0]-0.005)/(x[0]-0.005)+0.0501 &&
				math.Abs(x[3]-2.20462*x[1]) < 0.0501 && math.Abs(x[5]-1.8*x[4]-32) < 0.0501 && x[10] == x[6]+x[7]+x[8]+x[9]+7
		},
	},
	"fares": {
		columns: []table.Column{decimal("fare", 2), decimal("tolls", 2), decimal("total", 2)},
		row: func(r *rand.Rand) []float64 {
			fare, tolls := cents(3+30*r.Float64()), cents(max(0, 20*r.Float64()-8))
			return []float64{fare, tolls, fare + tolls + 3*r.Float64()}
		},
		rules: []string{"total >= fare + tolls"},
		keeps: func(x []float64) bool { return x[2] >= x[0]+x[1]-1e-9 },
	},
	"wages": {
		columns: []table.Column{
			decimal("hours", 2), decimal("overtime", 2), whole("salary"), decimal("pension", 2), decimal("bonus", 2),
			whole("a"), whole("b"), whole("c"), decimal("mean", 1), whole("best"),
		},
		row: func(r *rand.Rand) []float64 {
			return wages(30+pick(r, 2000)/100, 20000+pick(r, 50000), pick(r, 100), pick(r, 100), pick(r, 100))
		},
		rules: []string{
			"overtime = max(hours - 40, 0)", "pension = min(0.05 * salary, 3000)", "bonus = min(max(3 * a, 25), 200)",
			"mean = (a + b + c) / 3", "best = max(a, b, c)",
		},
		keeps: func(x []float64) bool {
			return slices.EqualFunc(x, wages(x[0], x[2], x[5], x[6], x[7]), func(a, b float64) bool { return math.Abs(a-b) < 1e-9 })
		},
	},
	"bands": {
		columns: []table.Column{
			dates("born", day), whole("age"), dates("hired", day), whole("service"), dates("seen", day), whole("days_since"),
			decimal("kg", 1), whole("boxes"), levels("size", "large medium small"), decimal("pulse", 1), levels("alarm", "no yes"),
		},
		row: func(r *rand.Rand) []float64 {
			return bands(day*(pick(r, 12000)-4000), day*(9000+pick(r, 9000)), monday+day*pick(r, 900), (1+pick(r, 700))/10, 40+pick(r, 900)/10)
		},
		rules: []string{
			"age goes down by 1 for every year in born", "service goes down by 1 for every 365 days in hired",
			"days_since goes down by 1 for every day in seen", "boxes goes up by 1 for every 10 in kg",
			"kg decides size, which changes at 5 and 25", "pulse decides alarm, which changes at 60 and 100",
		},
		keeps: func(x []float64) bool { return slices.Equal(x, bands(x[0], x[2], x[4], x[6], x[9])) },
	},
	"staff": {
		columns: []table.Column{levels("grade", "a b c"), whole("leave"), dates("born", day), dates("hired", day)},
		row: func(r *rand.Rand) []float64 {
			grade, born := pick(r, 3), day*pick(r, 12000)
			return []float64{grade, 20 + grade + pick(r, 6+4*int(grade)), born, born + day*(6575+pick(r, 3000))}
		},
		rules: []string{"when grade is a, leave is at most 25, and it has limits under 2 more levels", "hired is at least 18 years after born"},
		keeps: func(x []float64) bool { return x[1] >= 20+x[0] && x[1] <= 25+5*x[0] && x[3]-x[2] >= 6574*day },
	},
	"matches": {
		columns: []table.Column{whole("home"), whole("away"), levels("result", "away draw home"), decimal("bid", 2), decimal("ask", 2), whole("sold")},
		row: func(r *rand.Rand) []float64 {
			home, away, bid, ask := pick(r, 90), pick(r, 80), pick(r, 200)/100, pick(r, 200)/100
			return []float64{home, away, float64(1 + cmp.Compare(home, away)), bid, ask, float64(min(1, 1+cmp.Compare(bid, ask)))}
		},
		rules: []string{"result tells which of home and away is greater", "sold tells which of bid and ask is greater"},
		keeps: func(x []float64) bool { return int(x[2]) == 1+cmp.Compare(x[0], x[1]) && (x[5] == 1) == (x[3] >= x[4]) },
	},
	"ledger": {
		columns: []table.Column{levels("way", "in out"), decimal("credit", 2), decimal("debit", 2), decimal("amount", 2)},
		row: func(r *rand.Rand) []float64 {
			way, amount := pick(r, 2), cents(2+200*r.Float64())
			return []float64{way, (1 - way) * amount, way * amount, amount}
		},
		rules: []string{
			"amount = credit + debit", "when way is in, credit is not 0, and 1 more pair of their values never occurs",
			"when way is in, debit is 0, and 1 more pair of their values never occurs",
		},
		keeps: func(x []float64) bool { return x[1+int(x[0])] == x[3] && x[2-int(x[0])] == 0 },
	},
	"stages": {
		columns: []table.Column{dates("first", 1), dates("second", 1), dates("third", 1)},
		row: func(r *rand.Rand) []float64 {
			first := monday + pick(r, year)
			second := first + 1 + pick(r, day)
			return []float64{first, second, second + 1 + pick(r, day)}
		},
		rules: []string{"first < second", "second < third"},
		keeps: func(x []float64) bool { return x[0] < x[1] && x[1] < x[2] },
	},
}

func wages(hours, salary, a, b, c float64) []float64 {
	return []float64{
		hours, cents(max(hours-40, 0)), salary, cents(min(salary/20, 3000)), min(max(3*a, 25), 200),
		a, b, c, math.Round((a+b+c)*10/3) / 10, max(a, b, c),
	}
}

// bands returns a row as of 30 June 2026.
func bands(born, hired, seen, kg, pulse float64) []float64 {
	const today = 1782777600
	age, size, alarm := 2026-civil(born).Year(), 1.0, 0.0
	if civil(born).Month() > time.June {
		age--
	}
	if kg < 5 {
		size = 2
	} else if kg >= 25 {
		size = 0
	}
	if pulse < 60 || pulse >= 100 {
		alarm = 1
	}
	return []float64{born, float64(age), hired, math.Floor((today - hired) / day / 365), seen, (today - seen) / day, kg, math.Ceil(kg / 10), size, pulse, alarm}
}

func fee(zone, tier float64) float64 {
	return [][]float64{{3, 5, 8}, {4, 4, 9}, {2, 6, 7}, {3, 8, 5}}[int(zone)][int(tier)]
}

var berlin, _ = time.LoadLocation("Europe/Berlin")

func office(opened float64) []float64 {
	t := civil(opened)
	y, m, d := t.Date()
	return []float64{
		opened, float64(t.Weekday() - 1), float64(time.Date(y, m, 1, 0, 0, 0, 0, time.UTC).Unix()), float64(y),
		float64(time.Date(y, m, d, t.Hour(), t.Minute(), t.Second(), 0, berlin).Unix()),
	}
}
