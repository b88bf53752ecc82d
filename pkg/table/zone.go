package table

import (
	"fmt"
	"math"
	"sync"
	"time"
	_ "time/tzdata" // for machines without a database of zones

	"github.com/ebb-sampler/ebb/internal/wording"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// zones holds each [time.Location] that has been loaded, by name.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	location, err := time.LoadLocation(name)
	if err != nil || location == time.Local {
		return nil, fmt.Errorf("%q is not a time zone", wording.Clip(name))
	}
	zones.Store(name, location)
	return location, nil
}

// location returns the zone in which a column's dates are written.
func (c *Column) location() *time.Location {
	if c.Zone != "" {
		if named, err := loadZone(c.Zone); err == nil {
			return named
		}
	}
	if c.Offset == 0 {
		return time.UTC
	}
	return time.FixedZone("", c.Offset)
}

// offsetAt returns the seconds by which a date's zone is east of UTC at a moment.
func (c *Column) offsetAt(v float64) float64 {
	if c.Zone == "" || !(v >= scalar.FirstSecond && v <= scalar.LastSecond) {
		return float64(c.Offset)
	}
	_, offset := time.Unix(int64(math.Floor(v)), 0).In(c.location()).Zone()
	return float64(offset)
}

// Wall returns what the clocks of a date's zone show at a moment, in seconds since 1970.
func (c *Column) Wall(v float64) float64 { return v + c.offsetAt(v) }

// FromWall is the inverse of [Column.Wall]. Of a time that clocks show twice, it returns
// the first moment. A time that they skip is read as if they had not yet gone forward.
func (c *Column) FromWall(wall float64) float64 {
	before, after := c.offsetAt(wall-scalar.SecondsInDay), c.offsetAt(wall+scalar.SecondsInDay)
	if before != after && c.offsetAt(wall-before) != before && c.offsetAt(wall-after) == after {
		return wall - after
	}
	return wall - before
}
