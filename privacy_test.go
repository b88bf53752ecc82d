package ebb_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb"
)

// A planting is a table of people who come back, and what must not come out of it.
type planting struct {
	text    string
	words   []string  // names, keys and levels of fewer than five people
	numbers []float64 // extremes that one person has in many rows
}

// plant makes a table under headers that say nothing. Which columns tell its
// people apart is drawn too: a name, a key, both or neither.
func plant(seed uint64) planting {
	r := rand.New(rand.NewPCG(seed, 0))
	letters := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = "bcdfghjklmnpqrstvwxz"[r.IntN(20)]
		}
		return string(text)
	}
	var p planting
	secret := func(text string) string {
		p.words = append(p.words, text)
		return text
	}
	given, illness := strings.Fields("Anna Luis Mona Piet Olga Hugo"), secret(letters(9))
	people := make([][]string, 40+r.IntN(30))
	for k := range people {
		cells := []string{
			time.Date(1935, 1, r.IntN(25000), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), secret(letters(8)),
			[]string{"asthma", "gout", "flu"}[r.IntN(3)], strconv.Itoa(30_000 + r.IntN(40_000)),
		}
		if k < 4 {
			cells[2] = illness
		}
		if k < 2 {
			p.numbers = append(p.numbers, float64(1_000_000+r.IntN(8_000_000)))
			cells[3] = secret(strconv.Itoa(int(p.numbers[k])))
		}
		if seed&1 != 0 {
			cells = append(cells, given[r.IntN(len(given))]+" Z"+secret(letters(7)))
		}
		if seed&2 != 0 {
			cells = append(cells, secret(strconv.Itoa(10_000_000+r.IntN(90_000_000))))
		}
		people[k] = cells
	}
	order := r.Perm(len(people[0]) + 1)
	var text strings.Builder
	line := func(cell func(j int) string) {
		for at, j := range order {
			text.WriteString(cell(j) + map[bool]string{false: ",", true: "\n"}[at == len(order)-1])
		}
	}
	line(func(int) string { return letters(4) })
	for range 400 {
		cells := people[r.IntN(len(people))]
		line(func(j int) string {
			if j == len(cells) {
				return fmt.Sprintf("%.2f", 100*r.Float64())
			}
			return cells[j]
		})
	}
	p.text = text.String()
	return p
}

// leaks returns what was planted and shows in some bytes, as text or as a float.
func (p planting) leaks(data []byte) (found []string) {
	for _, word := range p.words {
		if bytes.Contains(data, []byte(word)) {
			found = append(found, word)
		}
	}
	for _, v := range p.numbers {
		wide, narrow := binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)), binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(v)))
		if bytes.Contains(data, wide) || bytes.Contains(data, narrow) {
			found = append(found, fmt.Sprint(v))
		}
	}
	return found
}

func TestNothingOfAFewSubjectsComesOut(t *testing.T) {
	dir := t.TempDir()
	data, model, rows := filepath.Join(dir, "t.csv"), filepath.Join(dir, "m.safetensors"), filepath.Join(dir, "rows.csv")
	var e ebb.Engine
	defer e.Close()
	leaks := func(p planting, least int) (found []string) {
		check(os.WriteFile(data, []byte(p.text), 0o600))
		m := e.Untrained(ebb.From(data), ebb.TrainOptions{Width: 16, Depth: 1, Updates: 20, MinSubjects: least})
		_, err := e.Sample(t.Context(), m, ebb.To(rows), ebb.SampleOptions{Rows: 400, SaveModel: model})
		check(err)
		for _, path := range []string{model, rows} {
			content, err := os.ReadFile(path)
			check(err)
			found = append(found, p.leaks(content)...)
		}
		return found
	}
	for seed := range uint64(12) {
		if found := leaks(plant(seed), 0); len(found) > 0 {
			t.Errorf("table %d gives away %q", seed, found)
		}
	}
	if len(leaks(plant(0), 1)) == 0 {
		t.Error("the search finds nothing even without protection")
	}
}

func TestOneSubjectsManyExtremesDoNotStretchAColumn(t *testing.T) {
	dir := t.TempDir()
	data, rows := filepath.Join(dir, "t.csv"), filepath.Join(dir, "rows.csv")
	text := "patient_id,balance\n"
	for i := range 600 {
		text += fmt.Sprintf("%d,%d\n", 100+i%30, i+map[int]int{0: 1e6, 1: -1e6}[i%30])
	}
	check(os.WriteFile(data, []byte(text), 0o600))
	var e ebb.Engine
	defer e.Close()
	_, err := e.Sample(t.Context(), e.Untrained(ebb.From(data), ebb.TrainOptions{Updates: 20}), ebb.To(rows), ebb.SampleOptions{Rows: 1000})
	check(err)
	made, err := e.Read(t.Context(), ebb.From(rows))
	check(err)
	if cells := made.AppendColumn(nil, 1); slices.Min(cells) < 0 || slices.Max(cells) > 600 {
		t.Errorf("balances run from %g to %g, and those of all but two patients from 0 to 600", slices.Min(cells), slices.Max(cells))
	}
}
