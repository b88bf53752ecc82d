package table

// Wall returns what the clocks of a date's zone show at a moment, in seconds since 1970.
func (c *Column) Wall(v float64) float64 { return v + float64(c.Offset) }

// FromWall is the inverse of [Column.Wall].
func (c *Column) FromWall(wall float64) float64 { return wall - float64(c.Offset) }
