package fill

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ebb-sampler/ebb/pkg/table/internal/scalar"
)

// A respelling turns a level into another way to write it.
type respelling func(level string) string

// matchLevels returns the model's levels as the file spells them, and the file's
// as the model does. It takes the way of spelling that explains most of the file's
// levels and keeps the model's apart, so a level that the file lacks is spelled alike.
func matchLevels(model, file []string) (inFile, inModel []string) {
	own := make(map[string]bool, len(file))
	for _, level := range file {
		own[level] = true
	}
	most := -1
	for _, respell := range respellings(model, file) {
		spelled, distinct, found := make([]string, len(model)), map[string]bool{}, 0
		for k, level := range model {
			spelled[k] = respell(level)
			if distinct[spelled[k]] = true; own[spelled[k]] {
				found++
			}
		}
		if found > most && (len(distinct) == len(model) || most < 0) {
			inFile, most = spelled, found
		}
	}
	inModel = slices.Clone(file)
	exact, folded := positions(inFile, strings.Clone), positions(inFile, strings.ToLower)
	for i, level := range file {
		k, ok := exact[level]
		if !ok {
			k, ok = folded[strings.ToLower(level)]
		}
		if ok && k >= 0 {
			if inModel[i] = model[k]; !own[inFile[k]] {
				inFile[k] = level
			}
		}
	}
	return inFile, inModel
}

// positions finds each level by its key. A key that several share has −1.
func positions(levels []string, key respelling) map[string]int {
	at := make(map[string]int, len(levels))
	for k, level := range levels {
		if _, taken := at[key(level)]; taken {
			k = -1
		}
		at[key(level)] = k
	}
	return at
}

// respellings lists the ways in which the file may spell the model's levels, the plainest first.
func respellings(model, file []string) []respelling {
	ways := []respelling{strings.Clone, strings.ToLower, strings.ToUpper, capitalize}
	if len(file) == 0 {
		return ways
	}
	sample := file[0]
	if pair, _, ok := scalar.BooleanPair(sample); ok && len(model) <= 2 {
		for _, inCase := range ways[1:4:4] {
			ways = append(ways, func(level string) string {
				if _, v, ok := scalar.BooleanPair(level); ok {
					return inCase(pair[v])
				}
				return level
			})
		}
	}
	return append(ways, numberLike(sample))
}

func capitalize(level string) string {
	letters := []rune(strings.ToLower(level))
	if len(letters) > 0 {
		letters[0] = unicode.ToTitle(letters[0])
	}
	return string(letters)
}

// numberLike gives numbers the decimal places, mark and leading zeros of a sample,
// where that keeps their value.
func numberLike(sample string) respelling {
	mark, width := ".", 0
	if strings.Contains(sample, ",") {
		mark = ","
	}
	whole, places, _ := strings.Cut(sample, mark)
	if len(whole) > 1 && whole[0] == '0' {
		width = len(sample)
	}
	return func(level string) string {
		v, err := strconv.ParseFloat(strings.Replace(level, ",", ".", 1), 64)
		if err != nil || max(v, -v) >= scalar.MaxExact {
			return level
		}
		text := strconv.FormatFloat(v, 'f', len(places), 64)
		if back, _ := strconv.ParseFloat(text, 64); back != v {
			text = strconv.FormatFloat(v, 'f', -1, 64)
		}
		if v >= 0 {
			text = strings.Repeat("0", max(width-len(text), 0)) + text
		}
		return strings.Replace(text, ".", mark, 1)
	}
}
