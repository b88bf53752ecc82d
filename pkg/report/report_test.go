package report

import (
	"encoding/xml"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb/pkg/model/mixture"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/wasserstein"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
	"github.com/ebb-sampler/ebb/pkg/wasserstein/quality"
)

// render checks that a page parses, has only the template's elements and no
// broken number, and returns its text.
func render(t *testing.T, p *Page) string {
	t.Helper()
	var page, text strings.Builder
	if err := p.WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	if bad := regexp.MustCompile(`NaN|Inf|ZgotmplZ|%!`).FindString(page.String()); bad != "" {
		t.Errorf("the page holds %s", bad)
	}
	decoder := xml.NewDecoder(strings.NewReader(page.String()))
	decoder.Strict, decoder.AutoClose, decoder.Entity = false, xml.HTMLAutoClose, xml.HTMLEntity
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if !strings.Contains(pageSource, "<"+token.Name.Local) {
				t.Errorf("the page has an element %s", token.Name.Local)
			}
		case xml.CharData:
			text.Write(token)
		}
	}
}

func TestNamesAndValuesStayText(t *testing.T) {
	const name, level, file = `"><script>x()</script>`, `</svg><img src=x>`, "<iframe>\x1b[2J.csv"
	f := table.NewFrame(&table.Schema{Columns: []table.Column{
		{Name: name, Kind: table.Category, Levels: []string{level, "b"}},
		{Name: "day", Kind: table.Date, Tick: 86400}, {Name: "constant", Kind: table.Real},
	}}, [][]float64{slices.Repeat([]float64{0, 1, 0}, 9), slices.Repeat([]float64{0, 86400, 864000}, 9), slices.Repeat([]float64{1e20}, 27)})
	r, err := quality.Assess(t.Context(), f, f, wasserstein.Options{})
	if err != nil {
		t.Fatal(err)
	}
	text := render(t, Comparison(r, "a.csv", file[:8]))
	for _, want := range []string{name, level, file[:8], "Jan 5"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page does not show %q", want)
		}
	}
	r.Columns[0].Name = file
	var lines strings.Builder
	if err := Comparison(r, "a.csv", "b.csv").WriteText(&lines); err != nil || strings.Contains(lines.String(), "\x1b") {
		t.Errorf("%q, %v", lines.String(), err)
	}
}

func TestFoldersAreNamedOnlyToTellFilesApart(t *testing.T) {
	for _, c := range [][4]string{
		{"/home/me/real.csv", "new.csv", "real.csv", "new.csv"},
		{"/home/me/real/a.csv", "/home/me/new/a.csv", "real/a.csv", "new/a.csv"},
		{"a.csv", "/a.csv", "a.csv", "/a.csv"},
		{"/home/me/a.csv", "/home/me/a.csv", "a.csv", "a.csv"},
	} {
		if a, b := fileNames(c[0], c[1]); filepath.ToSlash(a) != c[2] || filepath.ToSlash(b) != c[3] {
			t.Errorf("%v gives %s and %s", c, a, b)
		}
	}
}

func TestABoundWithNoScoreErrorAndAnOverflowIsDrawn(t *testing.T) {
	m, err := mixture.New(mixture.Parameters{Means: [][]float64{{-1}, {1}}, Variances: []float64{1e-4, 1e-4}})
	if err != nil {
		t.Fatal(err)
	}
	r, err := bound.Compute(t.Context(), m, bound.Options{Rows: 16})
	if err != nil {
		t.Fatal(err)
	}
	text := render(t, Bound(r, nil, "model", "truth"))
	for _, want := range []string{"W₂ is at most", atMost(r.Bound), "over 1e300", "vacuous", "zero at every level", "L_s(t)"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page does not show %q", want)
		}
	}
}
