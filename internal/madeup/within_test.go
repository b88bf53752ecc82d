package madeup

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestValuesStayWithinALength(t *testing.T) {
	looks := []Look{
		{}, {Style: Key, Shape: "CUST-%####"}, {Style: Postcode, Shape: "@%"}, {Style: Name, Shape: "f, g", Locale: "ru"}, {Style: Name, Shape: "fg", Locale: "zh"},
		{Style: Text, Shape: "12."}, {Style: Phone, Shape: "+44", Locale: "44"}, {Style: IP, Shape: "6"}, {Style: Street, Locale: "de"},
	}
	for _, style := range Styles {
		looks = append(looks, Describe(Real{Name: "x"}, style))
	}
	for _, look := range looks {
		for _, length := range []int{1, 2, 5, 11, 16, 23, 31} {
			for _, unique := range []bool{false, true} {
				l := look.Within(length, unique, false)
				if err := l.Validate(); err != nil || l.Within(length, unique, false) != l || l.Distinct() < 9 {
					t.Fatalf("%+v is %+v, with %d values: %v", look, l, l.Distinct(), err)
				}
				cells, seen, distinct := Cells([]Column{{"x", l}}, 0, 7), map[string]bool{}, l.Distinct()
				for k := range uint64(300) {
					row := k
					if k >= 150 && distinct > 300 { // the last that differ, and some beyond
						row = distinct - 280 + k
					}
					value := string(l.Append(nil, cells(row)))
					if n := utf8.RuneCountInString(value); n > length || n == 0 || !utf8.ValidString(value) || unique && row < distinct && seen[value] {
						t.Fatalf("row %d of %+v is %q", row, l, value)
					}
					seen[value] = true
				}
			}
		}
	}
}

func TestShortValuesStillLookRight(t *testing.T) {
	for _, test := range []struct {
		look   Look
		length int
		want   string
	}{
		{Look{Style: Email}, 24, "@example."}, {Look{Style: Email}, 16, "@example.com"}, {Look{Style: URL}, 32, "example.com/"},
		{Look{Style: Phone, Shape: "(###) ###-####", Locale: "1"}, 10, "55501"}, {Look{Style: Key, Shape: "SKU-%#####"}, 8, "SKU-"},
	} {
		l := test.look.Within(test.length, true, false)
		for cell := range 200 {
			if value := string(l.Append(nil, float64(cell))); !strings.Contains(value, test.want) {
				t.Fatalf("%+v gives %q", l, value)
			}
		}
	}
	roomy := Look{Style: Email}
	if a, b := roomy.Append(nil, 5), roomy.Within(80, true, false).Append(nil, 5); string(a) != string(b) {
		t.Errorf("%s became %s, with room to spare", a, b)
	}
}

func TestUniqueNamesNeverRepeat(t *testing.T) {
	for _, look := range []Look{{Style: FirstName}, {Style: LastName, Locale: "he"}, {Style: Postcode, Shape: "%#"}} {
		l := look.Within(0, true, false)
		cells, seen := Cells([]Column{{"x", l}}, 0, 1), map[string]bool{}
		for row := range uint64(5000) {
			seen[string(l.Append(nil, cells(row)))] = true
		}
		if len(seen) != 5000 {
			t.Errorf("%+v has %d values in 5000 rows", l, len(seen))
		}
	}
}
