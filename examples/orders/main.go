// Orders prints a made-up table of a shop's orders, to try Ebb on. No person or
// shop is behind it. Its columns depend on each other, so that there is something
// to learn: price follows the product, and returns follow the wait. It also has
// rules to keep: a total, a date of delivery, a depot for each region, orders on
// weekdays only, and a reason for each return.
//
//	go run ./examples/orders > examples/orders.csv
package main

import (
	"bufio"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"time"
)

const rows = 3000

var products = []struct {
	name          string
	price, weight float64 // typical, in coins and kilograms
}{
	{"tea", 6, 0.2}, {"tea", 6, 0.2}, {"tea", 6, 0.2}, {"mug", 11, 0.4}, {"mug", 11, 0.4}, {"teapot", 32, 1.1}, {"kettle", 58, 1.8},
}

var regions = []struct {
	name, depot string
	days        float64 // typical wait
}{
	{"north", "inland", 2}, {"north", "inland", 2}, {"south", "coast", 3}, {"east", "inland", 3.5}, {"islands", "coast", 8},
}

var reasons = []string{"late", "late", "broken", "unwanted"}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	near := func(typical, spread float64) float64 { return typical * math.Exp(spread*random.NormFloat64()) }
	out := bufio.NewWriter(os.Stdout)
	fmt.Fprintln(out, "ordered,region,depot,product,quantity,price,total,weight_kg,days_to_deliver,delivered,returned,reason")
	for range rows {
		product, region := products[random.IntN(len(products))], regions[random.IntN(len(regions))]
		week, weekday := int(51*math.Sqrt(random.Float64())), random.IntN(5)
		ordered := time.Date(2025, 1, 6+7*week+weekday, 0, 0, 0, 0, time.UTC) // 6 January is a Monday
		quantity := 1 + int(random.ExpFloat64()*12/product.price)
		weight := near(product.weight*float64(quantity), 0.08)
		days := math.Ceil(near(region.days+weight/2, 0.3))
		price := math.Round(100*near(product.price, 0.2)) / 100
		returned, reason := "no", ""
		if random.Float64() < 0.02+0.015*days {
			returned, reason = "yes", reasons[random.IntN(len(reasons))]
		}
		fmt.Fprintf(out, "%s,%s,%s,%s,%d,%.2f,%.2f,%.2f,%.0f,%s,%s,%s\n",
			ordered.Format(time.DateOnly), region.name, region.depot, product.name, quantity, price, price*float64(quantity),
			weight, days, ordered.AddDate(0, 0, int(days)).Format(time.DateOnly), returned, reason)
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}
