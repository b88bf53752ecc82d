package formats_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

func TestDatesKeepTheirSummerAndWinterOffsets(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "Europe/London", "America/Chicago", "Australia/Adelaide"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, minutes := range []int{0, 617} { // midnights, and other times
			var cells []string
			for day := range 700 {
				cells = append(cells, time.Date(2022, 1, 1+day, 0, day*minutes%1440, 0, 0, zone).Format("2006-01-02T15:04:05-07:00"))
			}
			f, err := formats.Read(t.Context(), "-", table.ReadOptions{Stdin: strings.NewReader("at\n" + strings.Join(cells, "\n"))})
			if err != nil {
				t.Fatal(err)
			}
			c := &f.Schema.Columns[0]
			for i, want := range cells {
				v := f.At(i, 0)
				if got := c.Format(c.Round(v + 0.4*c.Step())); got != want || c.Zone != name || c.Wall(c.FromWall(c.Wall(v))) != c.Wall(v) {
					t.Fatalf("%s is written %s in %q, with a step of %g", want, got, c.Zone, c.Step())
				}
			}
		}
	}
}
