package main

import (
	"context"
	"math/rand/v2"
	"path/filepath"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

func level(text string) func(*table.Column, float64) bool {
	return func(c *table.Column, v float64) bool { return v >= 0 && c.Levels[int(v)] == text }
}

// public returns tables of a folder. An honest pair is two random parts of one.
func public(folder string) (all []population) {
	for _, p := range []population{
		{name: "adult.data", shuffled: "c8", modeColumn: "c7", inMode: level("Transport-moving")},
		{name: "taxis.csv", shuffled: "distance", ordered: [2]string{"pickup", "dropoff"}, modeColumn: "distance", inMode: above(11)},
		{name: "diamonds.csv.gz", shuffled: "price", modeColumn: "color", inMode: level("J")},
		{name: "housing.csv", shuffled: "latitude", modeColumn: "median_house_value", inMode: above(490_000)},
		{name: "magic04.data", shuffled: "c2", modeColumn: "c1", inMode: above(140)},
		{name: "online_shoppers_intention.csv", shuffled: "ExitRates", modeColumn: "BounceRates", inMode: above(0.199)},
		{name: "default.csv.gz", shuffled: "BILL_AMT3", modeColumn: "AGE", inMode: above(53)},
	} {
		var rows *table.Frame
		p.draw = func(random *rand.Rand, n int) (pair [2]*table.Frame) {
			if rows == nil {
				var err error
				rows, err = formats.Read(context.Background(), filepath.Join(folder, p.name), table.ReadOptions{})
				check(err)
			}
			order := random.Perm(rows.Rows)
			n = min(n, rows.Rows/2)
			return [2]*table.Frame{rows.Pick(order[:n]), rows.Pick(order[n : 2*n])}
		}
		all = append(all, p)
	}
	return all
}
