package cli

import (
	"fmt"
	"image/color"
	imagepng "image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebb-sampler/ebb"
	"github.com/ebb-sampler/ebb/pkg/table"
)

// maskInput returns a file of numbers, or a picture in which the lighter half of the greys are holes.
func maskInput(path string) (ebb.Input, error) {
	const mostPixels = 1 << 20 // of a model's row
	if !strings.EqualFold(filepath.Ext(path), "."+png) {
		return ebb.From(path), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return ebb.Input{}, err
	}
	defer file.Close()
	size, err := imagepng.DecodeConfig(file)
	if err == nil && size.Height > mostPixels/size.Width {
		err = fmt.Errorf("%d × %d pixels are more than a row can have", size.Width, size.Height)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return ebb.Input{}, fmt.Errorf("%s: %w", path, err)
	}
	picture, err := imagepng.Decode(file)
	if err != nil {
		return ebb.Input{}, fmt.Errorf("%s: %w", path, err)
	}
	marks := make([]int8, size.Height*size.Width)
	for k := range marks {
		marks[k] = int8(color.GrayModel.Convert(picture.At(k%size.Width, k/size.Width)).(color.Gray).Y >> 7)
	}
	in := ebb.FromFrame(table.NewPoints(table.PointSchema(table.Int8, []int{size.Width}, nil), marks))
	in.Path = path
	return in, nil
}
