// Verdict counts how often the verdict of ebb compare passes honest samples, and
// how often it flags spoilt ones. It also says how often the ranges of shape,
// trend and detection hold an honest sample's figures.
//
//	go run ./bench/verdict -rows 300 -honest 100 -spoilt 20 -data ../shared/data
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"regexp"
	"text/tabwriter"

	"github.com/ebb-sampler/ebb/pkg/quality"
	"github.com/ebb-sampler/ebb/pkg/table"
)

func main() {
	rows := flag.Int("rows", 300, "of each sample, or half of a smaller table")
	honest := flag.Int("honest", 100, "samples of each table")
	spoilt := flag.Int("spoilt", 20, "samples of each table, for each fault")
	seed := flag.Uint64("seed", 0, "of the first sample")
	data := flag.String("data", "", "a folder of public tables, to use beside the made-up ones")
	only := flag.String("only", "", "a pattern for the tables' names")
	verbose := flag.Bool("v", false, "print the first verdict of each kind, and each one that is wrong")
	flag.Parse()

	populations := madeUp()
	if *data != "" {
		populations = append(populations, public(*data)...)
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "table\trows\thonest pass\tcollapse\thalved\tshuffled\torder\tmode\tjittered\tin range: shape, trend, detection")
	for _, p := range populations {
		if !regexp.MustCompile(*only).MatchString(p.name) {
			continue
		}
		var inRange [3]int
		line, size := "", 0
		for k, f := range faults {
			right, done := 0, 0
			for ; done < []int{*honest, *spoilt}[min(k, 1)]; done++ {
				figures, j := trial(&p, f, *rows, *seed+uint64(done))
				if j == nil {
					break
				}
				size = figures.Sizes[0]
				correct := j.Verdict.Grade == quality.Bad
				if k == 0 {
					correct = j.Verdict.Passes()
					inRange[0] += within(figures.Shape, j.ShapeRange)
					inRange[1] += within(figures.Trend, j.TrendRange)
					inRange[2] += within(j.Detection, j.DetectionRange)
				}
				if correct {
					right++
				}
				if *verbose && (done == 0 || !correct && k == 0) {
					fmt.Fprintln(os.Stderr, p.name, f.name, done, j.Verdict.Sentence)
				}
			}
			line += fmt.Sprintf("%d/%d\t", right, done)
		}
		fmt.Fprintf(out, "%s\t%d\t%s%v\n", p.name, size, line, inRange)
	}
	check(out.Flush())
}

// trial judges one sample. It returns nil if the fault does not apply to the population.
func trial(p *population, f fault, rows int, seed uint64) (*quality.Figures, *quality.Judgement) {
	random := rand.New(rand.NewPCG(seed, uint64(rows)))
	pair := p.draw(random, rows)
	s := &sample{p, random, pair[0], pair[1].Schema, cellsOf(pair[1])}
	if !f.spoil(s) {
		return nil, nil
	}
	if f.name != faults[0].name {
		pair[1] = table.NewFrame(s.schema, s.cells)
	}
	figures, err := quality.Compare(context.Background(), pair[0], pair[1], seed)
	check(err)
	judgement, err := quality.Judge(context.Background(), figures, seed)
	check(err)
	return figures, judgement
}

func within(v float64, r quality.Range) int {
	if v < r[0] || v > r[1] {
		return 0
	}
	return 1
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
