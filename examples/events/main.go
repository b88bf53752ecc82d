// Events prints a made-up week of a web shop's log, to try live streams on. No person
// or shop is behind it. A user logs in, views some pages and may pay, and comes back.
//
//	go run ./examples/events > examples/events.csv
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const users = 250

var plans = []struct {
	name   string
	paying float64 // the share of visits that end in a payment
}{{"free", 0.2}, {"free", 0.2}, {"plus", 0.6}}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	start := time.Date(2025, 3, 3, 0, 0, 0, 0, time.UTC)
	var lines []string
	for user := range users {
		plan := plans[random.IntN(len(plans))]
		for range 1 + int(1.5*random.ExpFloat64()) {
			at := start.Add(time.Duration(random.Int64N(int64(7 * 24 * time.Hour))))
			record := func(event, amount string) {
				lines = append(lines, fmt.Sprintf("%s,u%d,%s,%s,%s", at.Format(time.RFC3339), 1001+user, plan.name, event, amount))
				at = at.Add(time.Duration(2+30*random.ExpFloat64()) * time.Second)
			}
			record("login", "")
			for range 1 + random.IntN(4) {
				record("view", "")
			}
			if random.Float64() < plan.paying {
				record("pay", fmt.Sprintf("%.2f", 25*math.Exp(0.5*random.NormFloat64())))
			}
		}
	}
	slices.Sort(lines) // by time, which they start with
	fmt.Println("time,user_id,plan,event,amount")
	for _, line := range lines {
		fmt.Println(line)
	}
}
