package madeup

import (
	"fmt"
	"net/mail"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/ebb-sampler/ebb/internal/property"
)

// A sample is a real column, and what its made-up values must look like.
type sample struct {
	header string
	value  func(i int) string
	style  Style
	want   string // a regular expression
}

func numbered(format string, first, step int) func(int) string {
	return func(i int) string { return fmt.Sprintf(format, first+i*step) }
}

// pairs returns values that join one of some words to one of others.
func pairs(heads, between, tails string) func(int) string {
	h, t := strings.Fields(heads), strings.Fields(tails)
	return func(i int) string { return h[i%len(h)] + between + t[i/len(h)%len(t)] }
}

var samples = []sample{
	{"x", numbered("E%d", 10000, 1), Key, `E[1-9]\d{4}`},
	{"x", numbered("CUST-%06d", 1, 1), Key, `CUST-\d{6}`},
	{"x", numbered("INV/2024/%05d#", 1, 7), Key, `INV/2024/\d{5}#`},
	{"x", numbered("%d", 26029333, 70001), Key, `[1-9]\d{7}`},
	{"", numbered("%d", 0, 1), Key, `[1-9]\d{3}`},
	{"x", numbered("%08x", 0x1abcdef0, 0x3779b1), Key, `[\da-f]{8}`},
	{"x", pairs("Olga Jon Dev", " ", "Gupta Kim Okoro"), Name, `[A-Z]\w+ [A-Z]\w+`},
	{"x", pairs("GUPTA KIM OKORO", ", ", "OLGA JON DEV"), Name, `[A-Z]+, [A-Z]+`},
	{"x", pairs("佐藤 鈴木 高橋", " ", "太郎 花子 さくら"), Name, `\p{Han}{2} \p{Han}{2}`},
	{"x", pairs("王 李 张", "", "伟 秀英 建国"), Name, `\p{Han}{3}`},
	{"x", pairs("김 이 박", "", "민준 서연 지우"), Name, `\p{Hangul}{3}`},
	{"x", pairs("Иван Пётр Олег", " ", "Котов Шубин Ершов"), Name, `\p{Cyrillic}+ \p{Cyrillic}+`},
	{"Vorname", pairs("Uwe Jörg Ute Heike Jens Kai", "", "e"), FirstName, `[A-Z]\w+`},
	{"lastName", pairs("Ober Unter Neu", "", "mann berg hof"), LastName, `[A-Z]\w+`},
	{"login", numbered("jsmith%d", 0, 1), Username, `[a-z]+_[a-z]+`},
	{"x", pairs("olga anna david", ".", "smith kim jones"), Username, `[a-z]+_[a-z]+`},
	{"x", numbered("u%d@acme.com", 0, 1), Email, `[a-z]+\.[a-z]+@example\.(com|org|net)`},
	{"x", numbered("%d Mill Lane", 1, 1), Street, `\d+ \w+ \w+`},
	{"x", numbered("Hauptstraße %d", 1, 1), Street, `\pL+ \d+`},
	{"x", func(i int) string { return fmt.Sprintf("SW%d %d%cB", 10+i%9, i%10, 'A'+i%7) }, Postcode, `SW\d\d \d[A-Z]B`},
	{"x", numbered("+1 415 236 %d", 1000, 7), Phone, `\+1\d{3}55501\d\d`},
	{"x", numbered("(415) 236-%d", 1000, 7), Phone, `\(\d{3}\) 555-01\d\d`},
	{"mobile", numbered("%d", 4152361000, 7), Phone, `\d{3}55501\d\d`},
	{"x", numbered("020 8123 %d", 1000, 7), Phone, `0(20 7946|1\d \d496) 0\d{3}`},
	{"x", numbered("+46 70 123 %d", 1000, 7), Phone, `\+467\d{8}`},
	{"x", numbered("https://acme.com/u/%d", 0, 1), URL, `https://www\.example\.com/[a-z]+-\d+`},
	{"x", numbered("web%d.acme.com", 0, 1), Host, `[a-z]+-\d+\.example\.com`},
	{"x", numbered("%08x-aaaa-1bbb-8ccc-0123456789ab", 0, 99991), UUID, `[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}`},
	{"x", numbered("ABCDEF%034X", 0, 99991), Hash, `[\dA-F]{40}`},
	{"x", func(i int) string { return fmt.Sprintf("/10.20.%d.%d", i/200, i%200) }, IP, `/(192\.0\.2|198\.51\.100|203\.0\.113|198\.1[89]\.\d+)\.\d+`},
	{"x", numbered("2a00:1450::%x", 1, 1), IP, `2001:db8(:[\da-f]{4}){6}`},
	{"x", func(i int) string { return fmt.Sprintf("3C-5A-B4-00-%02X-%02X", i/200, i%200) }, MAC, `02(-[\dA-F]{2}){5}`},
	{"x", numbered("5300 1234 5678 %d", 1000, 1), Card, `4111 11\d\d \d{4} \d{4}`},
	{"iban", numbered("NL91ABNA04171%05d", 0, 1), IBAN, `NL\d\dTEST\d{10}`},
	{"x", numbered("it came in a box of %d.", 0, 1), Text, `[A-Z][a-z]*( [a-z]+){6}\.`},
	{"product_name", pairs("Red Blue Green", " ", "Chair Table Lamp Desk"), Text, `[A-Z][a-z]* [a-z]+`},
}

const realRows = 800

func (s sample) real() Real {
	r := Real{Name: s.header}
	seen := map[string]bool{}
	for i := range realRows {
		if v := s.value(i); !seen[v] {
			seen[v], r.Values = true, append(r.Values, v)
		}
	}
	_, err := strconv.ParseUint(r.Values[0], 10, 63)
	r.Numeric = err == nil
	return r
}

// speller returns the made-up text of each row in column j.
func speller(columns []Column, j int, seed uint64) func(row uint64) string {
	cells := Cells(columns, j, seed)
	return func(row uint64) string { return string(columns[j].Look.Append(nil, cells(row))) }
}

func spellerOf(l Look, seed uint64) func(row uint64) string {
	return speller([]Column{{"x", l}}, 0, seed)
}

func repeats(s Style) bool { return s == FirstName || s == LastName || s == Postcode }

func TestValuesLookLikeTheRealOnesAndAreNot(t *testing.T) {
	for _, s := range samples {
		r := s.real()
		look, want := Describe(r, ""), regexp.MustCompile("^"+s.want+"$")
		if look.Style != s.style || look.Validate() != nil || look.IsNumber() != r.Numeric {
			t.Errorf("%q has the look %+v, and should have the style %s", r.Values[0], look, s.style)
			continue
		}
		real := map[string]bool{}
		for _, v := range r.Values {
			real[v] = true
		}
		spell, copies := spellerOf(look, 1), 0
		for row := range uint64(realRows) {
			v := spell(row)
			if !want.MatchString(v) {
				t.Errorf("%q gave %q by the look %+v", r.Values[0], v, look)
				break
			}
			if real[v] {
				copies++
			}
		}
		if copies > realRows/20 && !repeats(s.style) {
			t.Errorf("%d values such as %q came back", copies, r.Values[0])
		}
	}
}

// Windows of rows lie on each side of the ends of blocks and tiers, where a value widens.
func TestNoValueRepeats(t *testing.T) {
	looks := []Look{{Style: Key, Shape: "%"}, {Style: Key, Shape: "@-#x"}, {Style: Text, Shape: "1"}}
	for _, s := range samples {
		looks = append(looks, Describe(s.real(), ""))
	}
	for _, l := range languages() {
		looks = append(looks, Look{Style: Name, Shape: "g f", Locale: l.code}, Look{Style: Email, Locale: l.code}, Look{Style: Street, Locale: l.code})
	}
	for _, look := range looks {
		spell, rows := spellerOf(look, 2), map[string]uint64{}
		size := makers[look.Style].size(look)
		ends := []uint64{0, size, 11 * size, 111 * size}
		if r, ok := makers[look.Style].(ranged); ok {
			for _, n := range r.blocks(look) {
				ends = append([]uint64{ends[0] + n}, ends...)
			}
		}
		for _, end := range ends {
			for row := end - min(end, 700); row < end+700 && end < personLimit && !repeats(look.Style); row++ {
				v := spell(row)
				if other, seen := rows[v]; seen && other != row {
					t.Fatalf("%+v: rows %d and %d are both %q", look, other, row, v)
				}
				rows[v] = row
			}
		}
	}
}

func TestShuffleIsAPermutationOfEachTier(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		size, key := rapid.Uint64Range(1, 200).Draw(t, "size"), rapid.Uint64().Draw(t, "key")
		seen := make([]bool, 11*size)
		for i := range 11 * size {
			to := shuffle(i, size, cellLimit, key)
			if to >= 11*size || seen[to] || (to < size) != (i < size) {
				t.Fatalf("%d went to %d", i, to)
			}
			seen[to] = true
		}
	})
}

func TestSeedsAndColumnsGiveOtherKeys(t *testing.T) {
	look := Look{Style: Key, Shape: "%#######"}
	columns := []Column{{"a", look}, {"b", look}}
	seen := map[string]bool{}
	for _, spell := range []func(uint64) string{speller(columns, 0, 1), speller(columns, 1, 1), speller(columns, 0, 2)} {
		for row := range uint64(300) {
			seen[spell(row)] = true
		}
	}
	if len(seen) != 900 {
		t.Errorf("%d of 900 keys differ", len(seen))
	}
}

func TestAPersonsColumnsAgree(t *testing.T) {
	columns := []Column{
		{"manager_email", Look{Style: Email}}, {"work_email", Look{Style: Email}}, {"manager", Look{Style: Name, Shape: "g f"}},
		{"x7", Look{Style: Name, Shape: "f, g"}}, {"firstName", Look{Style: FirstName}}, {"surname", Look{Style: LastName}}, {"login", Look{Style: Username}},
	}
	for row := range uint64(50) {
		at := func(j int) string { return strings.ToLower(speller(columns, j, 3)(row)) }
		given, family := at(4), at(5)
		if at(3) != family+", "+given || !strings.HasPrefix(at(1), given+"."+family+"@") || at(6) != given+"_"+family ||
			!strings.HasPrefix(at(0), strings.Replace(at(2), " ", ".", 1)+"@") || at(0) == at(1) {
			t.Fatalf("row %d is %q", row, []string{at(0), at(1), at(2), at(3), given, family, at(6)})
		}
	}
}

func TestAnAddressSpellsItsNameInLatinLetters(t *testing.T) {
	for _, l := range languages()[1:] {
		columns := []Column{{"email", Look{Style: Email}}, {"name", Look{Style: FirstName, Locale: l.code}}}
		logins := map[string]string{}
		for _, n := range l.givens {
			logins[n.native] = n.login
		}
		for row := range uint64(50) {
			address, given := speller(columns, 0, 4)(row), speller(columns, 1, 4)(row)
			if _, err := mail.ParseAddress(address); err != nil || !strings.HasPrefix(address, logins[given]+".") {
				t.Fatalf("%s has the address %s", given, address)
			}
		}
	}
}

func TestAddressesAreNeverPublic(t *testing.T) {
	reserved := regexp.MustCompile(`^(192\.0\.2|198\.51\.100|203\.0\.113|198\.1[89]|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])|10|24\d|25[0-5])\.|^2001:db8:`)
	property.Check(t, func(t *rapid.T) {
		v := spellerOf(Look{Style: IP, Shape: "4"}, 5)(rapid.Uint64Range(0, 1e9).Draw(t, "row"))
		if _, err := netip.ParseAddr(v); err != nil || !reserved.MatchString(v) {
			t.Fatal(v)
		}
	})
}

// Four values with a mark of their own, among others or alone, leave no trace.
func TestALookKeepsNothingOfFourValues(t *testing.T) {
	rare := []func(int) string{
		numbered("QZX-%d", 7301, 1), numbered("+358 40 123 %d", 4567, 1), numbered("PT50000201231234567890%d", 154, 1),
		numbered("10.0.0.%d:7301", 1, 1), pairs("Иван Пётр", " ", "Котов Шубин"),
	}
	marks := regexp.MustCompile(`QZX|730|358|PT|ru`)
	property.Check(t, func(t *rapid.T) {
		r := rapid.SampledFrom(samples[:8]).Draw(t, "others").real()
		r.Values = r.Values[:min(len(r.Values), rapid.IntRange(0, 12).Draw(t, "count"))]
		value := rapid.SampledFrom(rare).Draw(t, "rare")
		for i := range minShared - 1 {
			r.Values = append(r.Values, value(i))
		}
		if l := Describe(r, rapid.SampledFrom(append([]Style{""}, Styles...)).Draw(t, "style")); marks.MatchString(l.Shape + l.Locale) {
			t.Fatalf("%q gave %+v", r.Values, l)
		}
	})
}

func TestALookKeepsNoDomain(t *testing.T) {
	for _, format := range []string{"web%d.acme.xyz", "u%d@acme", "acme.shop/u/%d", "<u%d@acme.com>", "db%d.acme.com:5432", "ftp://acme/%d"} {
		if l := Describe(sample{value: numbered(format, 100, 1)}.real(), ""); strings.Contains(l.Shape, "acme") {
			t.Errorf("%s gave %+v", format, l)
		}
	}
}

func FuzzDescribe(f *testing.F) {
	for i, s := range samples {
		f.Add(s.header, s.value(3), uint8(i), uint64(i)<<i)
	}
	f.Fuzz(func(t *testing.T, header, value string, style uint8, row uint64) {
		r := Real{Name: header}
		for i := range 6 {
			r.Values = append(r.Values, value+strconv.Itoa(i), strconv.Itoa(i)+value, value+lower[i:i+1])
		}
		r.Values = append(r.Values[:6*(1+row%3)], value)
		chosen := Styles[int(style)%len(Styles)]
		looks := []Look{Describe(r, ""), Describe(r, chosen)}
		if hostile := (Look{Style: chosen, Shape: value, Locale: header}); hostile.Validate() == nil {
			looks = append(looks, hostile)
		}
		for _, l := range looks {
			v := spellerOf(l, 6)(row)
			_, err := strconv.ParseInt(v, 10, 64)
			if l.Validate() != nil || !utf8.ValidString(v) || l.IsNumber() && (err != nil || v[0] == '0') {
				t.Fatalf("%+v gave %q", l, v)
			}
		}
	})
}

func BenchmarkCell(b *testing.B) {
	for _, s := range samples {
		look := Describe(s.real(), "")
		b.Run(string(look.Style), func(b *testing.B) {
			cells, text := Cells([]Column{{"x", look}}, 0, 1), []byte(nil)
			for row := uint64(0); b.Loop(); row++ {
				text = look.Append(text[:0], cells(row))
			}
		})
	}
}
