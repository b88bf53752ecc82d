package main

import (
	"bytes"
	"image/color"
	"math"
	"os"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/ebb-sampler/ebb/pkg/wasserstein/bound"
)

// A series is one line of a panel.
type series struct {
	name   string
	colour color.RGBA
	dashed bool
	value  func(*bound.Result) float64
}

// The theorem has a panel of its own: it can be many powers of ten above the rest.
var (
	theorem = []series{
		{"Theorem 1", color.RGBA{190, 40, 60, 255}, false, func(r *bound.Result) float64 { return r.LogTheorem / math.Ln10 }},
	}
	distances = []series{
		{"coupled bound", color.RGBA{31, 111, 196, 255}, false, func(r *bound.Result) float64 { return math.Log10(*r.Coupled) }},
		{"measured", color.RGBA{224, 112, 15, 255}, false, func(r *bound.Result) float64 { return math.Log10(r.Measured) }},
		{"floor", color.RGBA{90, 90, 90, 255}, true, func(r *bound.Result) float64 { return math.Log10(r.Floor) }},
		{"loss J", color.RGBA{40, 150, 90, 255}, true, func(r *bound.Result) float64 { return math.Log10(*r.ScoreLoss) }},
	}
)

func panel(r run, title string, lines []series, legend bool) (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text, p.X.Label.Text = title, "updates"
	var ticks plot.ConstantTicks
	for _, update := range checkpoints {
		ticks = append(ticks, plot.Tick{Value: float64(update), Label: strconv.Itoa(update)})
	}
	p.X.Scale, p.X.Tick.Marker, p.Legend.Left = plot.LogScale{}, ticks, true
	for _, s := range lines {
		var points plotter.XYs
		for k, result := range r.results {
			points = append(points, plotter.XY{X: float64(checkpoints[k]), Y: s.value(result)})
		}
		line, err := plotter.NewLine(points)
		if err != nil {
			return nil, err
		}
		if line.Color, line.Width = s.colour, 1.5; s.dashed {
			line.Dashes = []vg.Length{4, 3}
		}
		if p.Add(line); legend {
			p.Legend.Add(s.name, line)
		}
	}
	p.X.Max, p.Y.Min, p.Y.Max = float64(slices.Max(checkpoints)), math.Floor(p.Y.Min), math.Ceil(p.Y.Max)
	if legend {
		p.Y.Min-- // room for it
	}
	p.Y.Tick.Marker = plot.TickerFunc(decades)
	return p, nil
}

// decades labels an axis of logarithms with the values themselves.
func decades(low, high float64) (ticks []plot.Tick) {
	for power := low; power <= high; power += math.Ceil((high - low + 1) / 7) {
		ticks = append(ticks, plot.Tick{Value: power, Label: strconv.FormatFloat(math.Pow(10, power), 'g', 5, 64)})
	}
	return ticks
}

// save draws a column for each data set, and two rows for each way of training.
func save(path string, runs [2][]run) error {
	var panels [][]*plot.Plot
	for way, row := range runs {
		var above, below []*plot.Plot
		for column, r := range row {
			bounds, err := panel(r, r.title+": Theorem 1, "+string(r.results[0].Certainty), theorem, false)
			if err != nil {
				return err
			}
			rest, err := panel(r, r.title, distances, way == 0 && column == 1)
			if err != nil {
				return err
			}
			above, below = append(above, bounds), append(below, rest)
		}
		panels = append(panels, above, below)
	}
	image := vgimg.NewWith(vgimg.UseWH(900, 760), vgimg.UseDPI(84))
	tiles := draw.Tiles{Rows: len(panels), Cols: len(dataSets), PadX: 14, PadY: 10, PadTop: 6, PadLeft: 6, PadRight: 6, PadBottom: 6}
	for i, row := range plot.Align(panels, tiles, draw.New(image)) {
		for j, canvas := range row {
			panels[i][j].Draw(canvas)
		}
	}
	var file bytes.Buffer
	if _, err := (vgimg.PngCanvas{Canvas: image}).WriteTo(&file); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}
