package table

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestColumnsKeepTheirSpelling(t *testing.T) {
	for cells, kind := range map[string]Kind{
		"1|-20|NA": Integer, "1.0|12.0": Integer, "1.50|2.25|?": Real, "0.1|0.30000000000000004": Real, "1e+300|2.5": Real,
		"$1.50|-$2.00": Real, "5%|12%": Integer, "-3.5 kg|4.0 kg": Real, "7|7": Integer,
		"yes|no|no": Boolean, "TRUE|FALSE": Boolean, "007|012|007|012": Category, "-|<=50K|-|<=50K|none": Category,
		"2024-01-31|1969-12-31": Date, "31/01/2024|01/02/2024": Date, "1/31/2024 3:04 PM": Date, `"Jan 2, 2024"`: Date,
		"2024-01-31T10:00:00.250+02:00|2024-01-31T23:59:59.000+02:00": Date, "2024-01-31T10:00:00Z": Date, "09:30|17:05": Date,
	} {
		text := "x\n" + strings.ReplaceAll(cells, "|", "\n") + "\n"
		f := mustRead(t, text, ReadOptions{})
		if got := written(t, CSV, f); got != text || f.Schema.Columns[0].Kind != kind {
			t.Errorf("%s: %s, written as %q; want %s", cells, f.Schema.Columns[0].Kind, got, kind)
		}
	}
}

func TestNAIsARegionAmongRegions(t *testing.T) {
	text := "x\n" + strings.Repeat("EU\nNA\nAS\nAF\n", 3)
	if levels := mustRead(t, text, ReadOptions{}).Schema.Columns[0].Levels; len(levels) != 4 {
		t.Errorf("levels %v", levels)
	}
}

func TestIdentifiers(t *testing.T) {
	word := func(i int) string { return fmt.Sprintf("%c%c%c", 'a'+i%26, 'a'+i/26%26, 'a'+i/676%26) }
	for _, c := range []struct {
		name string
		rows int
		cell func(i int) string
		kind Kind
	}{
		{"who", 200, func(i int) string { return "Ms " + word(i) }, Identifier},
		{"who", 200, func(i int) string { return []string{"unknown", "unknown", "Ms " + word(i)}[i%3] }, Identifier},
		{"who", MaxLevels + 10, func(i int) string { return word(i) + word(i/1000) }, Identifier},
		{"contact", 200, func(i int) string { return word(i%4) + "@example.org" }, Identifier},
		{"contact", 200, func(i int) string { return fmt.Sprintf("(202) 555-01%02d", i%4) }, Identifier},
		{"contact", 200, func(i int) string { return fmt.Sprintf("+4420794600%02d", i%4) }, Identifier},
		{"contact", 200, func(i int) string { return fmt.Sprintf("%d Mill Lane", 1+i%4) }, Identifier},
		{"peer", 200, func(i int) string { return fmt.Sprintf("192.0.2.%d", 100+i%4) }, Identifier},
		{"buyer", 600, func(i int) string { return fmt.Sprintf("CUST-%06d", i%30) }, Identifier},
		{"card", 200, func(i int) string { return fmt.Sprint(4000123412340001 + i%9) }, Identifier},
		{"last_name", 600, func(i int) string { return "Mc" + word(i%30) }, Identifier},
		{"remark", 200, func(i int) string { return "it came in a box " + word(max(0, i-190)) }, Identifier},
		{"customerID", 200, func(i int) string { return fmt.Sprint(5000 + i/3) }, Identifier},
		{"account", 200, func(i int) string { return fmt.Sprint(7310000001 + i*977) }, Identifier},
		{"account", 200, func(i int) string { return fmt.Sprint(310000001 + i*9770001) }, Identifier},
		{"user_id", 200, func(i int) string { return fmt.Sprint(min(i, 1)*(5000+i) - 1) }, Identifier},
		{"contact", 200, func(i int) string { return fmt.Sprint(min(i%9, 1) * (2025550100 + 2e9 + i)) }, Identifier},
		{"patient_id", 45_000, func(i int) string { return fmt.Sprint(5000 + i/1500) }, Identifier},
		{"town", 30_000, func(i int) string { return fmt.Sprint("town_", i%3000) }, Category},
		{"zip", 3000, func(i int) string { return fmt.Sprintf("%05d", i%300*41) }, Category},
		{"band", 200, func(i int) string { return fmt.Sprintf("%d0000-%[1]d9999", 1+i%5) }, Category},
		{"size", 20, func(i int) string { return word(i % 7) }, Category},
		{"store_id", 200, func(i int) string { return fmt.Sprint(i % 5) }, Integer},
		{"salary", 200, func(i int) string { return fmt.Sprint(90_000 + i*977) }, Integer},
		{"time", 200, func(i int) string { return fmt.Sprint(1_700_000_001 + i*977) }, Integer},
		{"order_date", 200, func(i int) string { return fmt.Sprint(20240101 + i%28) }, Date},
	} {
		f := mustRead(t, c.name+"\n"+repeat(c.rows, c.cell), ReadOptions{Header: new(true)})
		if got := f.Schema.Columns[0].Kind; got != c.kind {
			t.Errorf("%s, such as %q: %s, want %s", c.name, c.cell(2), got, c.kind)
		}
		stored, _ := json.Marshal(f.Schema)
		if c.kind == Identifier && strings.Contains(string(stored)+written(t, CSV, f.Slice(0, 200)), c.cell(2)) {
			t.Errorf("%s: %q is kept", c.name, c.cell(2))
		}
	}
}

func TestKindsCanBeAskedFor(t *testing.T) {
	const text = "a,b,c,d\n1,007,x,5\n2,8,y,6\n"
	first := mustRead(t, text, ReadOptions{Types: map[string]Kind{"a": Category, "b": Integer, "3": Category, "d": Identifier}})
	const want = `{"a":1,"b":7,"c":"x","d":-1}`
	for _, f := range []*Frame{first, mustRead(t, "A"+text[1:], ReadOptions{Like: first.Schema})} {
		if got := string(f.AppendJSON(nil, 0)); got != want || f.Schema.Columns[0].Kind != Category {
			t.Errorf("got %s from %+v", got, f.Schema)
		}
	}
}

func TestABlankColumnHasTheKindAskedFor(t *testing.T) {
	like := mustRead(t, "a,b,c,d\n1.5,2024-01-31,1,1\n", ReadOptions{}).Schema
	f := mustRead(t, "a,b,c,d\n,,,1\n", ReadOptions{Like: like, Types: map[string]Kind{"c": Integer}})
	for j, want := range []Kind{Real, Date, Integer} {
		if got := f.Schema.Columns[j].Kind; got != want {
			t.Errorf("column %d is of kind %s, want %s", j+1, got, want)
		}
	}
}

func TestWholeDaysAreThoseOfTheColumnsZone(t *testing.T) {
	c := mustRead(t, "on\n2024-01-30T00:00:00+01:00\n2024-02-02T00:00:00+01:00\n", ReadOptions{}).Schema.Columns[0]
	day, err := c.Parse("2024-01-31")
	if got := c.Format(c.Round(day + 30_000)); err != nil || got != "2024-01-31T00:00:00+01:00" || c.Round(day) != day {
		t.Errorf("rounded to %s (%v), with a tick of %d", got, err, c.Tick)
	}
}

func TestAUserMaySpellACellAsItsColumnDoes(t *testing.T) {
	columns := mustRead(t, "price,share,mass,paid,answer\n$4.20,5%,3.5 kg,yes,yes\n-$1.00,12.5%,1 kg,no,maybe\n", ReadOptions{}).Schema.Columns
	for j, cells := range []map[string]float64{
		{"$4.20": 4.2, "4.2": 4.2, "-$1": -1, "$-1": -1},
		{"5%": 5, "-5 %": -5, "5": 5},
		{"3.5 kg": 3.5, "3.5kg": 3.5},
		{"no": 0, "false": 0, "N": 0, "TRUE": 1},
	} {
		for text, want := range cells {
			if got, err := columns[j].Parse(text); err != nil || got != want {
				t.Errorf("%s=%s: got %v (%v), want %v", columns[j].Name, text, got, err, want)
			}
		}
	}
	for j, texts := range [][]string{{"€4", "$", "-$-1", "4%"}, {"%", "5%%"}, {"3 g"}, {"maybe", ""}, {"true"}} {
		for _, text := range texts {
			if got, err := columns[j].Parse(text); err == nil {
				t.Errorf("%s=%s: got %v, want an error", columns[j].Name, text, got)
			}
		}
	}
}

func TestAUnitIsOnEveryNumberOrOnNone(t *testing.T) {
	shares := repeat(30, func(i int) string { return fmt.Sprint(i, "%") })
	for _, text := range []string{shares + "0.05\n", "0.05\n" + shares, shares + "1\n"} {
		if _, err := readText("x\n"+text, ReadOptions{}); err == nil || !strings.Contains(err.Error(), "with the unit") {
			t.Errorf("%.12q: %v", text, err)
		}
	}
}
