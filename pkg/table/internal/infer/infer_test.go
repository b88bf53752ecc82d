package infer_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
	"github.com/ebb-sampler/ebb/pkg/table/internal/tabletest"
)

func TestColumnsKeepTheirSpelling(t *testing.T) {
	for cells, kind := range map[string]table.Kind{
		"1|-20|NA": table.Integer, "1.0|12.0": table.Integer, "1.50|2.25|?": table.Real, "0.1|0.30000000000000004": table.Real, "1e+300|2.5": table.Real,
		"$1.50|-$2.00": table.Real, "5%|12%": table.Integer, "-3.5 kg|4.0 kg": table.Real, "7|7": table.Integer,
		"yes|no|no": table.Boolean, "TRUE|FALSE": table.Boolean, "007|012|007|012": table.Category, "-|<=50K|-|<=50K|none": table.Category,
		"2024-01-31|1969-12-31": table.Date, "31/01/2024|01/02/2024": table.Date, "1/31/2024 3:04 PM": table.Date, `"Jan 2, 2024"`: table.Date,
		"2024-01-31T10:00:00.250+02:00|2024-01-31T23:59:59.000+02:00": table.Date, "2024-01-31T10:00:00Z": table.Date, "09:30|17:05": table.Date,
	} {
		text := "x\n" + strings.ReplaceAll(cells, "|", "\n") + "\n"
		f := tabletest.MustRead(t, text, table.ReadOptions{})
		if got := tabletest.Written(t, formats.CSV, f); got != text || f.Schema.Columns[0].Kind != kind {
			t.Errorf("%s: %s, written as %q; want %s", cells, f.Schema.Columns[0].Kind, got, kind)
		}
	}
}

func TestNAIsARegionAmongRegions(t *testing.T) {
	text := "x\n" + strings.Repeat("EU\nNA\nAS\nAF\n", 3)
	if levels := tabletest.MustRead(t, text, table.ReadOptions{}).Schema.Columns[0].Levels; len(levels) != 4 {
		t.Errorf("levels %v", levels)
	}
}

func TestIdentifiers(t *testing.T) {
	word := func(i int) string { return fmt.Sprintf("%c%c%c", 'a'+i%26, 'a'+i/26%26, 'a'+i/676%26) }
	for _, c := range []struct {
		name string
		rows int
		cell func(i int) string
		kind table.Kind
	}{
		{"who", 200, func(i int) string { return "Ms " + word(i) }, table.Identifier},
		{"who", 200, func(i int) string { return []string{"unknown", "unknown", "Ms " + word(i)}[i%3] }, table.Identifier},
		{"who", table.MaxLevels + 10, func(i int) string { return word(i) + word(i/1000) }, table.Identifier},
		{"contact", 200, func(i int) string { return word(i%4) + "@example.org" }, table.Identifier},
		{"contact", 200, func(i int) string { return fmt.Sprintf("(202) 555-01%02d", i%4) }, table.Identifier},
		{"contact", 200, func(i int) string { return fmt.Sprintf("+4420794600%02d", i%4) }, table.Identifier},
		{"contact", 200, func(i int) string { return fmt.Sprintf("%d Mill Lane", 1+i%4) }, table.Identifier},
		{"peer", 200, func(i int) string { return fmt.Sprintf("10.1.2.%d", 100+i%4) }, table.Identifier},
		{"buyer", 600, func(i int) string { return fmt.Sprintf("CUST-%06d", i%30) }, table.Identifier},
		{"card", 200, func(i int) string { return fmt.Sprint(4000123412340001 + i%9) }, table.Identifier},
		{"last_name", 600, func(i int) string { return "Mc" + word(i%30) }, table.Identifier},
		{"remark", 200, func(i int) string { return "it came in a box " + word(max(0, i-190)) }, table.Identifier},
		{"customerID", 200, func(i int) string { return fmt.Sprint(5000 + i/3) }, table.Identifier},
		{"account", 200, func(i int) string { return fmt.Sprint(7310000001 + i*977) }, table.Identifier},
		{"account", 200, func(i int) string { return fmt.Sprint(310000001 + i*9770001) }, table.Identifier},
		{"user_id", 200, func(i int) string { return fmt.Sprint(min(i, 1)*(5000+i) - 1) }, table.Identifier},
		{"contact", 200, func(i int) string { return fmt.Sprint(min(i%9, 1) * (2025550100 + 2e9 + i)) }, table.Identifier},
		{"patient_id", 45_000, func(i int) string { return fmt.Sprint(5000 + i/1500) }, table.Identifier},
		{"x7", 200, func(i int) string { return []string{"Ada Berg", "Luis Costa", "Orla Vance"}[i%3] }, table.Identifier},
		{"ref", 1500, func(i int) string { return fmt.Sprint(10_000_019 + i%500*170_003) }, table.Identifier},
		{"Kundennummer", 1500, func(i int) string { return fmt.Sprint(700 + i%50) }, table.Identifier},
		{"node", 200, func(i int) string { return []string{"worker", "idle", "/10.20.30.11"}[i%3] }, table.Identifier},
		{"event", 200, func(i int) string { return "sent to " + word(i%4) + "@example.org today" }, table.Identifier},
		{"ship_to", 200, func(i int) string { return fmt.Sprint("Lindenstraße ", i%4) }, table.Identifier},
		{"app_version", 200, func(i int) string { return fmt.Sprint("2.1.0.", i%4) }, table.Category},
		{"PULocationID", 1500, func(i int) string { return fmt.Sprint(i % 199) }, table.Category},
		{"product_id", 1500, func(i int) string { return fmt.Sprintf("SKU-%06d", i%100) }, table.Category},
		{"has_email", 200, func(i int) string { return fmt.Sprint(i % 2) }, table.Integer},
		{"price", 1500, func(i int) string { return fmt.Sprint(1_000_000 + i%300*25_000) }, table.Integer},
		{"town", 30_000, func(i int) string { return fmt.Sprint("town_", i%3000) }, table.Category},
		{"zip", 3000, func(i int) string { return fmt.Sprintf("%05d", i%300*41) }, table.Category},
		{"band", 200, func(i int) string { return fmt.Sprintf("%d0000-%[1]d9999", 1+i%5) }, table.Category},
		{"size", 20, func(i int) string { return word(i % 7) }, table.Category},
		{"store_id", 200, func(i int) string { return fmt.Sprint(i % 5) }, table.Integer},
		{"salary", 200, func(i int) string { return fmt.Sprint(90_000 + i*977) }, table.Integer},
		{"time", 200, func(i int) string { return fmt.Sprint(1_700_000_001 + i*977) }, table.Integer},
		{"order_date", 200, func(i int) string { return fmt.Sprint(20240101 + i%28) }, table.Date},
	} {
		f := tabletest.MustRead(t, c.name+"\n"+tabletest.Repeat(c.rows, c.cell), table.ReadOptions{Header: new(true)})
		if got := f.Schema.Columns[0].Kind; got != c.kind {
			t.Errorf("%s, such as %q: %s, want %s", c.name, c.cell(2), got, c.kind)
		}
		stored, _ := json.Marshal(f.Schema)
		if c.kind == table.Identifier && strings.Contains(string(stored)+tabletest.Written(t, formats.CSV, f.Slice(0, 200)), c.cell(2)) {
			t.Errorf("%s: %q is kept", c.name, c.cell(2))
		}
	}
}

func TestKindsCanBeAskedFor(t *testing.T) {
	const text = "a,b,c,d\n1,007,x,5\n2,8,y,6\n"
	first := tabletest.MustRead(t, text, table.ReadOptions{Types: map[string]table.Kind{"a": table.Category, "b": table.Integer, "3": table.Category, "d": table.Identifier}})
	const want = `{"a":1,"b":7,"c":"x","d":86114704}`
	for _, f := range []*table.Frame{first, tabletest.MustRead(t, "A"+text[1:], table.ReadOptions{Like: first.Schema})} {
		if got := string(f.AppendJSON(nil, 0)); got != want || f.Schema.Columns[0].Kind != table.Category {
			t.Errorf("got %s from %+v", got, f.Schema)
		}
	}
}

func TestABlankColumnHasTheKindAskedFor(t *testing.T) {
	like := tabletest.MustRead(t, "a,b,c,d\n1.5,2024-01-31,1,1\n", table.ReadOptions{}).Schema
	f := tabletest.MustRead(t, "a,b,c,d\n,,,1\n", table.ReadOptions{Like: like, Types: map[string]table.Kind{"c": table.Integer}})
	for j, want := range []table.Kind{table.Real, table.Date, table.Integer} {
		if got := f.Schema.Columns[j].Kind; got != want {
			t.Errorf("column %d is of kind %s, want %s", j+1, got, want)
		}
	}
}

func TestWholeDaysAreThoseOfTheColumnsZone(t *testing.T) {
	c := tabletest.MustRead(t, "on\n2024-01-30T00:00:00+01:00\n2024-02-02T00:00:00+01:00\n", table.ReadOptions{}).Schema.Columns[0]
	day, err := c.Parse("2024-01-31")
	if got := c.Format(c.Round(day + 30_000)); err != nil || got != "2024-01-31T00:00:00+01:00" || c.Round(day) != day {
		t.Errorf("rounded to %s (%v), with a tick of %d", got, err, c.Tick)
	}
}

func TestAUserMaySpellACellAsItsColumnDoes(t *testing.T) {
	columns := tabletest.MustRead(t, "price,share,mass,paid,answer\n$4.20,5%,3.5 kg,yes,yes\n-$1.00,12.5%,1 kg,no,maybe\n", table.ReadOptions{}).Schema.Columns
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
	shares := tabletest.Repeat(30, func(i int) string { return fmt.Sprint(i, "%") })
	for _, text := range []string{shares + "0.05\n", "0.05\n" + shares, shares + "1\n"} {
		if _, err := tabletest.ReadText("x\n"+text, table.ReadOptions{}); err == nil || !strings.Contains(err.Error(), "with the unit") {
			t.Errorf("%.12q: %v", text, err)
		}
	}
}

func TestLateCellsOverturnEarlyOnes(t *testing.T) {
	text := "day,code,size,part\n" + tabletest.Repeat(3000, func(i int) string { return fmt.Sprintf("01/%02d/2024,%d,%d,disk", 1+i%12, i%5, 2e9+i%2) }) +
		"01/31/2024,007,0.125,5\" disk\n"
	f := tabletest.MustRead(t, text, table.ReadOptions{})
	if got, want := tabletest.Written(t, formats.CSV, f), strings.Replace(text, `5" disk`, `"5"" disk"`, 1); got != want {
		t.Errorf("the last rows are %q", got[len(got)-80:])
	}
	if second := f.At(1, 0) - f.At(0, 0); second != scalar.SecondsInDay {
		t.Errorf("01/02 is %g s after 01/01", second)
	}
}
