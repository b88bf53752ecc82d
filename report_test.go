package ebb_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// visits writes three visits of each of 150 patients. One patient alone has a level, and an extreme.
func visits(t *testing.T) (folder, path string) {
	random, text := rand.New(rand.NewPCG(1, 2)), "patient_id,diagnosis,dose\n"
	for i := range 450 {
		diagnosis, dose := []string{"flu", "cold", "gout"}[i/3%3], 50+10*random.NormFloat64()
		if i < 3 {
			diagnosis, dose = "kuru", 7351
		}
		text += fmt.Sprintf("P-%05d,%s,%.2f\n", 7919*(i/3)%100_000, diagnosis, dose)
	}
	folder = t.TempDir()
	path = filepath.Join(folder, "visits.csv")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return folder, path
}

func TestReportHoldsWholeSubjectsOutAndJudgesTheRowsWritten(t *testing.T) {
	folder, path := visits(t)
	e := new(ebb.Engine)
	defer e.Close()
	sum, page := 0.0, filepath.Join(folder, "report.html")
	out := ebb.Each(func(f *table.Frame) error {
		for i := range f.Rows {
			sum += f.At(i, 2)
		}
		return nil
	})
	r, err := e.SampleAndReport(t.Context(), ebb.From(path), out, ebb.ReportOptions{Report: page, Sample: ebb.SampleOptions{Rows: 300, Seed: 4}})
	if err != nil {
		t.Fatal(err)
	}
	if c := r.Comparison; r.HeldOut != 90 || r.Learnt != 360 || c.Sizes != [2]int{90, 300} || c.Privacy.Subjects != 120 || !c.Verdict.Passes() {
		t.Errorf("%d rows of %d subjects are learnt, %d held out, %v compared: %s", r.Learnt, c.Privacy.Subjects, r.HeldOut, c.Sizes, c.Verdict.Sentence)
	}
	if gap := r.Comparison.Columns[1].Mean[1] - sum/300; gap*gap > 1e-12 {
		t.Errorf("the mean of the rows judged is %g from that of the rows written", gap)
	}
	html, _ := os.ReadFile(page)
	for text, want := range map[string]bool{"360 of the 450": true, "gout": true, "kuru": false, "7351": false, ">6000<": false, "P-": false, folder: false} {
		if strings.Contains(string(html), text) != want {
			t.Errorf("that the page holds %q should be %v", text, want)
		}
	}
}

func TestReportRefusesWhatItCannotJudge(t *testing.T) {
	folder, path := visits(t)
	rows := filepath.Join(folder, "rows.csv")
	for name, c := range map[string]struct {
		from string
		o    ebb.ReportOptions
	}{
		"a model":           {"ring8", ebb.ReportOptions{}},
		"a database":        {folder + "/", ebb.ReportOptions{}},
		"given cells":       {path, ebb.ReportOptions{Sample: ebb.SampleOptions{Given: []string{"diagnosis=flu"}}}},
		"the table's file":  {path, ebb.ReportOptions{Report: path}},
		"the output's file": {path, ebb.ReportOptions{Report: rows}},
	} {
		if _, err := new(ebb.Engine).SampleAndReport(t.Context(), ebb.From(c.from), ebb.To(rows), c.o); !errors.Is(err, ebb.ErrOptions) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if files, _ := os.ReadDir(folder); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}
