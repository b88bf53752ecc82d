package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table/internal/duration"
)

// parseDuration takes the column's own layout, then any other, then a number of seconds.
// The last part of 7:30 has the unit of the column's last part.
func (c *Column) parseDuration(text string) (float64, error) {
	own := duration.Find(c.Layout)
	for _, layout := range append([]*duration.Layout{own}, duration.Layouts...) {
		if v, _, ok := layout.Read(text); ok && (strings.Count(text, ":") != 1 || layout.Unit() == own.Unit()) {
			return v, nil
		}
	}
	if v, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(v) <= duration.Longest {
		return v, nil
	}
	return 0, fmt.Errorf("column %q holds durations such as %s, and %q is not one", c.Name, c.Format(5400), wording.Clip(text))
}

func (c *Column) validateDuration() error {
	switch {
	case duration.Find(c.Layout) == nil:
		return fmt.Errorf("%q is not a layout of durations", wording.Clip(c.Layout))
	case c.Decimals < 0 || c.Decimals > duration.MaxDecimals:
		return fmt.Errorf("a duration has 0 to %d decimal places", duration.MaxDecimals)
	case c.Offset != 0 || c.Zone != "" || c.Prefix != "" || c.Suffix != "":
		return errors.New("a duration has no zone and no unit")
	}
	return c.validateLook()
}
