package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
	"github.com/ebb-sampler/ebb/pkg/table/internal/typed"
)

// A workbook stores a time as a number of days, and only the cell's format says
// that it is one. A mark, from Unicode's private area, is what the format shows.
const dayMark, clockMark, spanMark = "\uE000", "\uE001", "\uE002"

var (
	spanCode   = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	literals   = regexp.MustCompile(`(?i)"[^"]*"|[\\_*].|\[[^\]]*\]|general|standard|am/pm`)
	paddedCode = regexp.MustCompile(`^00(0|\\?[- ])*0$`) // as for postal codes
)

// markOf returns the mark for a number format, which is built in unless it has a code.
func markOf(id int, code string) string {
	switch letters := strings.ToLower(literals.ReplaceAllString(code, "")); {
	case spanCode.MatchString(code), code == "" && (id == 45 || id == 46 || id == 47), strings.HasPrefix(letters, "mm:ss"):
		return spanMark
	case strings.ContainsAny(letters, "dy"):
		return dayMark
	case strings.ContainsAny(letters, "hs"), code == "" && (id >= 18 && id <= 21 || id == 32 || id == 33):
		return clockMark
	case strings.Contains(letters, "m"), code == "" && (id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58):
		return dayMark
	}
	return ""
}

// markTimes changes the formats of a workbook, so that a number is given in full, and
// a time as its days and a mark. The library tells a row's text, and not its formats.
func markTimes(book *excelize.File) error {
	const noFormat = 1 << 20
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	codes, ids := map[int]string{}, map[string]int{"": noFormat}
	if book.Styles.NumFmts != nil {
		for _, custom := range book.Styles.NumFmts.NumFmt {
			codes[custom.NumFmtID] = custom.FormatCode
		}
	}
	styles := len(book.Styles.CellXfs.Xf)
	for _, mark := range []string{dayMark, clockMark, spanMark} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`0.0000000000"` + mark + `"`)})
		if err != nil {
			return err
		}
		ids[mark] = *book.Styles.CellXfs.Xf[style].NumFmtID
	}
	for i := range styles {
		id := 0
		style := &book.Styles.CellXfs.Xf[i]
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		if !paddedCode.MatchString(codes[id]) {
			style.NumFmtID = new(ids[markOf(id, codes[id])])
		}
	}
	return nil
}

// An epoch is the day from which a workbook counts, in days since 1970.
type epoch float64

const (
	epoch1900 epoch = -25569
	epoch1904 epoch = -24107
	// firstSound is 1 March 1900. Excel counts a 29 February before it.
	firstSound = 61
)

func epochOf(book *excelize.File) epoch {
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil && *props.Date1904 {
		return epoch1904
	}
	return epoch1900
}

func cutMark(cell string) (days float64, mark string) {
	cut := len(cell) - len(dayMark)
	if cut < 1 || cell[cut:] < dayMark || cell[cut:] > spanMark {
		return 0, ""
	}
	days, err := strconv.ParseFloat(cell[:cut], 64)
	if err != nil {
		return 0, ""
	}
	return days, cell[cut:]
}

func milliseconds(days float64) int64 { return int64(math.Round(days * scalar.SecondsInDay * 1000)) }

// spellTimes replaces marked cells with text, in one layout for the days of a column and one for its times.
func spellTimes(cells [][]string, width int, start epoch) {
	const year = 366
	hasClock, overruns := make([]bool, width), make([]bool, width)
	each := func(visit func(cell *string, j int, days float64, mark string)) {
		for _, row := range cells {
			for j := range row {
				if days, mark := cutMark(row[j]); mark == clockMark && days > year { // a moment that shows only its time
					visit(&row[j], j, days, dayMark)
				} else if mark != "" {
					visit(&row[j], j, days, mark)
				}
			}
		}
	}
	each(func(_ *string, j int, days float64, mark string) {
		hasClock[j] = hasClock[j] || mark == dayMark && milliseconds(days)%milliseconds(1) != 0
		overruns[j] = overruns[j] || mark == spanMark || mark == clockMark && (days < 0 || days >= 1)
	})
	each(func(cell *string, j int, days float64, mark string) {
		layout, count := typed.ClockLayout, milliseconds(days)
		if mark == dayMark {
			if layout, count = time.DateOnly, count+milliseconds(float64(start)); hasClock[j] {
				layout = typed.MomentLayout
			}
			if start == epoch1900 && days > 0 && days < firstSound-1 {
				count += milliseconds(1)
			}
		} else if overruns[j] {
			layout = ""
		}
		*cell = string(typed.NewCounter(time.Millisecond, layout).AppendText(nil, count))
	})
}
