package scalar

import (
	"strings"
	"time"
)

// UsualFirstYear is the first that package time reads from two digits.
const UsualFirstYear = 1969

// HasShortYear reports whether a layout of dates gives the year two digits.
func HasShortYear(layout string) bool {
	return strings.Contains(layout, "06") && !strings.Contains(layout, "2006")
}

// InCentury moves a date, if its layout has a short year, into the hundred years that
// start with first. If that is 0, the date stays.
func InCentury(t time.Time, layout string, first int) time.Time {
	if first == 0 || !HasShortYear(layout) {
		return t
	}
	return t.AddDate(first+((t.Year()-first)%100+100)%100-t.Year(), 0, 0)
}
