package ebb_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb"
)

// makeEvents writes the visits of some users. Each visit is a login, some views and a logout, seconds apart.
func makeEvents(path string) {
	random, lines := rand.New(rand.NewPCG(3, 4)), []string(nil)
	for user := range 200 {
		now, plan := time.Date(2025, 1, 1+random.IntN(40), 9, 0, 0, 0, time.UTC), []string{"free", "paid", "team"}[random.IntN(3)]
		for range 1 + random.IntN(4) {
			now = now.Add(time.Duration(86400+random.IntN(400_000)) * time.Second)
			for _, event := range slices.Concat([]string{"login"}, slices.Repeat([]string{"view"}, 1+random.IntN(3)), []string{"logout"}) {
				now = now.Add(time.Duration(1+random.IntN(60)) * time.Second)
				lines = append(lines, fmt.Sprintf("%s,user-%05d,%s,%s\n", now.Format(time.DateTime), 70000+13*user, plan, event))
			}
		}
	}
	slices.Sort(lines)
	check(os.WriteFile(path, []byte("time,user_id,plan,event\n"+strings.Join(lines, "")), 0o600))
}

func TestSubjectsReturnAndTheirEventsFollowEachOther(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	data, file := filepath.Join(dir, "events.csv"), filepath.Join(dir, "events.safetensors")
	makeEvents(data)
	var e ebb.Engine
	defer e.Close()
	sample := func(m *ebb.Model, o ebb.SampleOptions) [][]string {
		var text bytes.Buffer
		_, err := e.Sample(ctx, m, &ebb.Output{Writer: &text}, o)
		check(err)
		rows, err := csv.NewReader(&text).ReadAll()
		check(err)
		return rows[1:]
	}
	rows := sample(e.Untrained(ebb.From(data), ebb.TrainOptions{Width: 24, Depth: 2, Updates: 300}), ebb.SampleOptions{Rows: 3000, SaveModel: file})
	users, odd := 1, 0
	for i := 1; i < len(rows); i++ {
		before, row := rows[i-1], rows[i]
		if row[1] != before[1] {
			users++
			continue
		}
		if row[0] <= before[0] || row[2] != before[2] {
			t.Fatalf("%v follows %v", row, before)
		}
		if (row[3] == "login") != (before[3] == "logout") || row[3] == "login" && row[0][:10] == before[0][:10] {
			odd++
		}
	}
	if users < 250 || users > 350 || odd > 60 {
		t.Errorf("3000 rows have %d users and %d steps that no real user takes; want about 300, and few", users, odd)
	}

	m, err := e.Open(ctx, file, ebb.OpenOptions{})
	check(err)
	for _, first := range []uint64{2500, 2900, 10} {
		if part := sample(m, ebb.SampleOptions{FirstRow: first, Rows: 20}); !slices.EqualFunc(part, rows[first:first+20], slices.Equal) {
			t.Errorf("row %d depends on which others are drawn", first)
		}
	}
	for _, row := range sample(m, ebb.SampleOptions{Rows: 20, Given: []string{"event=view"}}) {
		if row[3] != "view" {
			t.Fatalf("a given cell came out as %q", row[3])
		}
	}

	began := time.Now().UTC().Add(-time.Second).Format(time.DateTime)
	events, seen := sample(m, ebb.SampleOptions{Rows: 4500, Live: true, Rate: 1e6}), map[string]bool{}
	for i, row := range events {
		if seen[row[1]] = true; row[0] < began || row[0] < events[max(i, 1)-1][0] || row[0] > time.Now().UTC().Format(time.DateTime) {
			t.Fatalf("event %d is at %s, and the stream began at %s", i, row[0], began)
		}
	}
	if len(events) != 4500 || len(seen) < 400 || len(seen) > 600 {
		t.Errorf("%d events of %d users; want 4500 of about 470", len(events), len(seen))
	}
}

// sampleTable learns a table briefly, and returns new rows.
func sampleTable(t *testing.T, text string, rows uint64) [][]string {
	data := filepath.Join(t.TempDir(), "table.csv")
	check(os.WriteFile(data, []byte(text), 0o600))
	var e ebb.Engine
	defer e.Close()
	var out bytes.Buffer
	_, err := e.Sample(t.Context(), e.Untrained(ebb.From(data), ebb.TrainOptions{Width: 8, Depth: 1, Updates: 30}), &ebb.Output{Writer: &out}, ebb.SampleOptions{Rows: rows})
	check(err)
	all, err := csv.NewReader(&out).ReadAll()
	check(err)
	return all[1:]
}

// variety counts the different values that some rows have in some columns.
func variety(rows [][]string, columns ...int) int {
	seen := map[string]bool{}
	for _, row := range rows {
		key := ""
		for _, j := range columns {
			key += row[j] + "\t"
		}
		seen[key] = true
	}
	return len(seen)
}

func TestTheLinesOfAnOrderStayTogether(t *testing.T) {
	random, text := rand.New(rand.NewPCG(5, 6)), "order_id,customer_id,placed,shipping,quantity\n"
	for order := range 240 {
		placed, shipping := time.Date(2025, 1, 1+order, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), []string{"air", "road"}[random.IntN(2)]
		for range 2 + random.IntN(3) {
			text += fmt.Sprintf("SO-%d,C-%d,%s,%s,%d\n", 50000+order, 7000+order%60, placed, shipping, 1+random.IntN(9))
		}
	}
	rows := sampleTable(t, text, 900)
	if orders, customers := variety(rows, 0), variety(rows, 1); orders != variety(rows, 0, 1, 2, 3) || orders < 250 || orders > 350 || customers > orders/2 {
		t.Errorf("900 lines have %d orders, with %d different heads and %d customers", orders, variety(rows, 0, 1, 2, 3), customers)
	}
}

func TestPatientsReturnAcrossBirthdaysAndSoDoTheirDoctors(t *testing.T) {
	random, text := rand.New(rand.NewPCG(7, 8)), "patient_id,birth_date,sex,age,seen,doctor_id,department\n"
	for patient := range 120 {
		born, sex := time.Date(1950, 1, 1+random.IntN(18000), 0, 0, 0, 0, time.UTC), "FM"[random.IntN(2)]
		for visit := range 6 {
			seen, doctor := time.Date(2024, 1, 1+60*visit+random.IntN(50), 0, 0, 0, 0, time.UTC), random.IntN(30)
			text += fmt.Sprintf("MRN%d,%s,%c,%d,%s,%x,ward %d\n", 700000+7*patient, born.Format(time.DateOnly), sex,
				int(seen.Sub(born).Hours()/8766), seen.Format(time.DateOnly), uint32(doctor+1)*2654435761|0xa0000000, doctor%10)
		}
	}
	rows := sampleTable(t, text, 720)
	if patients, doctors := variety(rows, 0, 1, 2), variety(rows, 5); patients > 145 || doctors > 100 || !strings.HasPrefix(rows[0][6], "ward ") {
		t.Errorf("720 visits have %d patients and %d doctors, and the first is %v", patients, doctors, rows[0])
	}
}
