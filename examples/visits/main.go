// Visits prints a made-up table of a clinic's visits, to try Ebb's protection on. No
// person or clinic is behind it. Patients return, each with a name, an address and
// a diagnosis. Two of them have a disease so rare that it would give them away.
//
//	go run ./examples/visits > examples/visits.csv
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/brianvoe/gofakeit/v7"
)

const (
	patients     = 400
	rarePatients = 2
)

type diagnosis struct {
	name, clinic string
	age, minutes float64 // typical
}

var (
	common = []diagnosis{
		{"asthma", "chest", 30, 20}, {"COPD", "chest", 68, 35}, {"hypertension", "heart", 58, 15},
		{"angina", "heart", 66, 40}, {"diabetes", "general", 52, 25}, {"migraine", "general", 35, 15},
	}
	rare = diagnosis{"Fabry disease", "heart", 40, 45}
)

func main() {
	source := rand.NewPCG(1, 2)
	random, fake := rand.New(source), gofakeit.NewFaker(source, false)
	newYear := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	fmt.Println("patient_id,name,email,born,diagnosis,clinic,visited,minutes,fee")
	for patient := range patients {
		d := common[random.IntN(len(common))]
		if patient >= patients-rarePatients {
			d = rare
		}
		name := fake.FirstName() + " " + fake.LastName()
		email := strings.ToLower(strings.NewReplacer(" ", ".", "'", "").Replace(name)) + "@example.org"
		born := newYear.AddDate(0, 0, -int(365*d.age*math.Exp(0.15*random.NormFloat64())))
		for day := random.IntN(365); day < 365; day += 7 + int(60*random.ExpFloat64()) {
			minutes := 5 * math.Ceil(d.minutes/5*math.Exp(0.3*random.NormFloat64()))
			fmt.Printf("P%05d,%s,%s,%s,%s,%s,%s,%.0f,%.2f\n", 10001+patient, name, email, born.Format(time.DateOnly),
				d.name, d.clinic, newYear.AddDate(0, 0, day).Format(time.DateOnly), minutes, 30+2*minutes)
		}
	}
}
