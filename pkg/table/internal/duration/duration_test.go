package duration

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestKnownSpellings(t *testing.T) {
	for _, c := range []struct {
		layout, text string
		seconds      float64
	}{
		{"%m:%S", "47:12", 2832}, {"%m:%S", "-0:05.25", -5.25}, {"%h:%M", "47:12", 169920},
		{"%h:%M:%S", "43:31:20", 156680}, {"[%h:]%m:%S", "9:05", 545}, {"[%h:]%m:%S", "1:02:03", 3723},
		{Pandas, "1 days 02:03:04", 93784}, {Pandas, "-1 days +23:00:00", -3600}, {Pandas, "-2 days +00:00:00", -172800},
		{python, "1 day, 2:03:04", 93784}, {python, "-1 day, 23:00:00", -3600}, {python, "0:00:00.000007", 7e-6},
		{"[%d.]%H:%M:%S", "1.02:03:04", 93784}, {"[%d.]%H:%M:%S", "-02:03:04", -7384},
		{"PT[%hH][%mM][%sS]", "PT0S", 0}, {"P[%dD]T[%hH][%mM][%sS]", "P2D", 172800}, {"P[%dD]T[%hH][%mM][%sS]", "P1DT5M", 86700},
		{"[%hh ][%mm ][%ss]", "1h 30m", 5400}, {"[%h hour(s) ][%m min(s) ][%s sec(s)]", "1 hour 5 mins", 3900},
	} {
		l := Find(c.layout)
		v, places, ok := l.Read(c.text)
		if back := string(l.Append(nil, v, places)); !ok || v != c.seconds || back != c.text {
			t.Errorf("%s in %s: %v seconds (%v), written %s", c.text, c.layout, v, ok, back)
		}
	}
}

func TestEveryLayoutReadsWhatItWrites(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, l := range Layouts {
		for range 300 {
			v, decimals := math.Round(rng.NormFloat64()*math.Pow(10, 6*rng.Float64()))*float64(l.Unit()), 0
			if l.Unit() == 1 && rng.IntN(2) == 0 {
				v, decimals = v/100, 2
			}
			text := string(l.Append(nil, v, decimals))
			if back, _, ok := l.Read(text); !ok || back != v {
				t.Fatalf("%s wrote %v as %q, and read %v (%v)", l.Text, v, text, back, ok)
			}
		}
	}
}

func TestOtherTextIsRefused(t *testing.T) {
	for _, text := range []string{"", "-", "P", "PT", "12", "1:60", "16:9", "1:2:3", "3.5m", "1 days 24:00:00", "99999999999999999:00", "1:00."} {
		for _, l := range Layouts {
			if v, _, ok := l.Read(text); ok {
				t.Errorf("%s read %q as %v", l.Text, text, v)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{"47:12", "-1 days +23:00:00.5", "P1DT2H", "1h 5m", "1.02:03:04"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, l := range Layouts {
			if v, places, ok := l.Read(text); ok {
				written := string(l.Append(nil, v, places))
				if back, _, ok := l.Read(written); !ok || math.Abs(back-v) > 1e-15*math.Abs(v) {
					t.Errorf("%s read %q as %v, wrote %q, and read that as %v", l.Text, text, v, written, back)
				}
			}
		}
	})
}
