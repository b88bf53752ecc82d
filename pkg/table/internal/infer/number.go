package infer

import (
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/table"
	"github.com/ebb-sampler/ebb/pkg/table/internal/duration"
	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A spelling is one way to read the cells of a column as numbers, dates or durations.
type spelling struct {
	layout    string   // of a date
	others    []string // layouts that some of the dates have instead
	firstYear int      // that two digits stand for, if not the usual
	recent    bool     // the year must be near ours
	guessed   bool     // only the cells speak for dates, and they may be numbers

	duration *duration.Layout

	mark           byte // before the decimals of a number
	prefix, suffix string
	codes          bool // accept leading zeros and any number of digits

	differs bool // it has read some cell otherwise than the column's first spelling
}

// A reading is what a spelling makes of a cell.
type reading struct {
	value  float64
	places int  // decimal places as written; −1 with an exponent
	offset int  // of a date's zone
	dash   bool // a zero that shows no places
}

// kind returns what the spelling reads. All numbers count as reals.
func (s *spelling) kind() table.Kind {
	switch {
	case s.layout != "":
		return table.Date
	case s.duration != nil:
		return table.Duration
	}
	return table.Real
}

func (s *spelling) read(cell string) (reading, bool) {
	r, ok := s.readASCII(cell)
	if ok {
		return r, true
	}
	if plain, changed := plainDigits(cell); changed {
		return s.readASCII(plain)
	}
	return reading{}, false
}

func (s *spelling) readASCII(cell string) (reading, bool) {
	if s.layout != "" {
		return s.readDate(cell)
	}
	if s.duration != nil {
		v, places, ok := s.duration.Read(cell)
		return reading{value: v, places: places}, ok
	}
	if s.prefix == "" && s.suffix == "" {
		if r, ok := s.readPlain(cell); ok {
			return r, true
		}
	}
	return s.readDressed(cell)
}

// readPlain reads a sign, digits, decimals and an exponent. It does not allocate.
func (s *spelling) readPlain(cell string) (reading, bool) {
	const exactDigits = 15
	rest := cell
	if rest != "" && (rest[0] == '-' || rest[0] == '+') {
		rest = rest[1:]
	}
	var mantissa int64
	i, point := 0, -1
	for ; i < len(rest); i++ {
		if digit := rest[i] - '0'; digit <= 9 {
			mantissa = 10*mantissa + int64(digit)
		} else if rest[i] == s.mark && point < 0 {
			point = i
		} else {
			break
		}
	}
	digits, places := i, 0
	if point >= 0 {
		digits, places = i-1, i-1-point
	}
	isCode := digits-places > 1 && rest[0] == '0' ||
		point < 0 && i == len(rest) && (digits > exactDigits || digits > 8 && cell[0] == '+')
	switch {
	case digits == 0 || isCode && !s.codes:
		return reading{}, false
	case i == len(rest) && digits <= exactDigits:
		if cell[0] == '-' {
			mantissa = -mantissa
		}
		return reading{value: float64(mantissa) / scalar.PowersOfTen[places], places: places}, true
	case i < len(rest):
		if rest[i] != 'e' && rest[i] != 'E' || strings.Contains(rest, "_") {
			return reading{}, false
		}
		places = -1
	}
	if s.mark != '.' {
		cell = strings.Replace(cell, string(s.mark), ".", 1)
	}
	v, err := strconv.ParseFloat(cell, 64)
	return reading{value: v, places: places}, err == nil
}

// numberSpellings returns the ways in which a cell is a number.
func numberSpellings(cell string) []spelling {
	const longest = 400 // 1e308 written out
	if len(cell) > longest {
		return nil
	}
	cell, _ = plainDigits(cell)
	match := units().FindStringSubmatch(strings.TrimPrefix(cell, "+"))
	if match == nil {
		return nil
	}
	return fitting([]spelling{
		{mark: '.', prefix: strings.Clone(match[1]), suffix: strings.Clone(match[2])},
		{mark: ',', prefix: strings.Clone(match[1]), suffix: strings.Clone(match[2])},
	}, cell)
}

// fitting returns those of spellings that can read a cell.
func fitting(spellings []spelling, cell string) []spelling {
	var fit []spelling
	for _, s := range spellings {
		if _, ok := s.read(cell); ok {
			fit = append(fit, s)
		}
	}
	return fit
}

func isDigits(cell string) bool {
	return cell != "" && !strings.ContainsFunc(cell, func(r rune) bool { return r < '0' || r > '9' })
}
