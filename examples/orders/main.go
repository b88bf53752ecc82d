// Orders prints a made-up table of a shop's orders, to try Ebb on. No person or
// shop is behind it. Its columns depend on each other, so that there is something
// to learn: price follows the product, and returns follow the wait.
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
	name string
	days float64 // typical wait
}{
	{"north", 2}, {"north", 2}, {"south", 3}, {"east", 3.5}, {"islands", 8},
}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	near := func(typical, spread float64) float64 { return typical * math.Exp(spread*random.NormFloat64()) }
	out := bufio.NewWriter(os.Stdout)
	fmt.Fprintln(out, "ordered,region,product,quantity,price,weight_kg,days_to_deliver,returned")
	for range rows {
		product, region := products[random.IntN(len(products))], regions[random.IntN(len(regions))]
		ordered := time.Date(2025, 1, 1+int(365*math.Sqrt(random.Float64())), 0, 0, 0, 0, time.UTC)
		quantity := 1 + int(random.ExpFloat64()*12/product.price)
		weight := near(product.weight*float64(quantity), 0.08)
		days := math.Ceil(near(region.days+weight/2, 0.3))
		returned := "no"
		if random.Float64() < 0.02+0.015*days {
			returned = "yes"
		}
		fmt.Fprintf(out, "%s,%s,%s,%d,%.2f,%.2f,%.0f,%s\n",
			ordered.Format(time.DateOnly), region.name, product.name, quantity, near(product.price, 0.2), weight, days, returned)
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}
