package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/codec"
	"github.com/ebb-sampler/ebb/pkg/model"
	"github.com/ebb-sampler/ebb/pkg/model/external"
	"github.com/ebb-sampler/ebb/pkg/model/kinds"
	"github.com/ebb-sampler/ebb/pkg/model/network"
	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/formats"
)

// openModel returns the model that a command's MODEL stands for. A data file is
// trained on, with seed 0 and the defaults. Check, if it is not nil, sees the
// model's codec first, so that it can refuse before any long work.
func openModel(ctx context.Context, c *console, name string, flags tableFlags, check func(*codec.Codec) error, served external.Finder) (m model.Model, trained bool, err error) {
	if kinds.IsModel(name) {
		m, err = interruptible(ctx, func() (model.Model, error) { return kinds.OpenWith(name, served) })
		if err == nil && check != nil {
			err = check(m.Codec())
		}
		return m, false, err
	}
	if isONNX(name) {
		return nil, false, fmt.Errorf("%s does not say how it was trained: name a .yaml spec of kind onnx, with its file and scheduler", name)
	}
	if _, err := os.Stat(name); err != nil && !formats.IsData(name) {
		return nil, false, fmt.Errorf("%s is neither a file nor a built-in model, such as ring8", name)
	}
	rows, err := flags.read(ctx, c, name)
	if err == nil && check != nil {
		err = checkCodecOf(rows, check)
	}
	if err != nil {
		return nil, false, err
	}
	m, err = train(ctx, c, rows, network.Options{})
	return m, true, err
}

func isONNX(name string) bool { return strings.EqualFold(filepath.Ext(name), ".onnx") }

func checkCodecOf(rows *table.Frame, check func(*codec.Codec) error) error {
	fit := codec.FitTable
	if rows.Schema.IsPoints() {
		fit = codec.FitPoints
	}
	fitted, err := fit(rows)
	if err != nil {
		return err
	}
	return check(fitted)
}
