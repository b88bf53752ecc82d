//go:build full && unix

package test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/internal/browsertest"
)

const longName = "average_quarterly_revenue_of_the_regional_office_"

// awkward writes a table that is hard to label. Its second amount goes with the first, unless it is shuffled.
func awkward(t testing.TB, seed uint64, shuffled bool) string {
	random := rand.New(rand.NewPCG(seed, 0))
	text := fmt.Appendf(nil, "%sbefore_tax,%[1]safter_tax,month,plan,支店,seen,score\n", longName)
	pick := func(words string) string { return strings.Fields(words)[random.IntN(len(strings.Fields(words)))] }
	for range 1500 {
		amount, other, score := 1e6+2e5*random.NormFloat64(), 1e6+2e5*random.NormFloat64(), ""
		if !shuffled {
			other = amount
		}
		if random.IntN(4) > 0 {
			score = fmt.Sprintf("%.1f", 50+10*random.NormFloat64())
		}
		text = fmt.Appendf(text, "%.2f,%.2f,%s,Enterprise subscription plan %s,東京都千代田区丸の内中央営業本部%s支店,%s,%s\n",
			amount, 0.8*other+3e4*random.NormFloat64(), time.Month(1+random.IntN(12)), pick("monthly yearly trial legacy"), pick("第一 第二 第三 北口 南口"),
			time.Date(2024, 3, 5, 8, 0, random.IntN(36000), 0, time.UTC).Format(time.DateTime), score)
	}
	return writeFile(t, "offices.csv", text)
}

// awaitLabels waits for the labels that tell the levels and the times of that table apart.
func awaitLabels(b *browsertest.Browser, charts string) {
	b.Await(`["January", "June", "July", "monthly", "yearly", "第一", "第二", "12:00"].every((text) => labels(%q).some((label) => label.includes(text)))`, charts)
}

func TestPageLabelsCanBeToldApart(t *testing.T) {
	t.Parallel()
	c := serve(t, t.TempDir(), freeAddress())
	b, _ := c.watch()
	c.detach(awkward(t, 1, false) + " -n 4000 --seed 1")
	awaitLabels(b, "#histograms canvas")
	b.Await(`["before_tax", "after_tax"].every((end) => labels("#density").some((label) => label.endsWith(end)))`)
	b.Await(`/2\d%% blank/.test($("#histograms").innerText) && labels("#histograms canvas").includes("rows") && says("#shades", "rows in a cell") && inked("#particles")`)
	b.Look("labels")
	for _, pair := range [][2]string{{"2", "4"}, {"4", "3"}, {"5", "6"}} {
		b.Run(fmt.Sprintf(`set("#x", %s, "change"); set("#y", %s, "change")`, pair[0], pair[1]))
		b.Await(`["#density", "#particles"].every((chart) => ["#x", "#y"].every((axis) => labels(chart).some((label) => label.startsWith($(axis).selectedOptions[0].text))))`)
		b.Look("labels-" + pair[0] + pair[1])
	}
	b.Await(`says("#shown", "%% blank")`)
}

func TestPagesOfReportsOpenWithWhatMatters(t *testing.T) {
	t.Parallel()
	real, b := awkward(t, 1, false), browsertest.Open(t, "about:blank")
	open := func(name, line string) {
		page := filepath.Join(t.TempDir(), name+".html")
		output(t, strings.Fields("ebb "+line+" "+page)...)
		b.Visit("file://" + page)
		b.Look(name)
	}

	open("honest", "compare "+real+" "+awkward(t, 2, false)+" --html")
	b.Await(`says(".verdict.good", "No fault found") && !$(".fails")`)
	awaitLabels(b, "svg")

	open("shuffled", "compare "+real+" "+awkward(t, 2, true)+" --html")
	b.Await(`["cannot stand in", "before_tax", "after_tax"].every((text) => says(".verdict.bad", text)) && $(".verdict").getBoundingClientRect().bottom < innerHeight`)
	b.Await(`$(".strip").matches(".fails") && says(".strip.fails", "Chance usually gives") && $(".strip").querySelectorAll("svg").length == 3`)

	open("held-out", "sample "+real+" --seed 1 --report")
	b.Await(`shown("h2").slice(1, 5).map((heading) => heading.id).join() == "Rules,Privacy,Columns,Pairs" && says("body", "1200 of the 1500")`)

	open("bound", "bound ring8 --steps 6 --html")
	b.Await(`shown(".value").length == 1 && says("dl", "the figure to use")`)
}
