package keys

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebb-sampler/ebb/internal/lazy"
	"github.com/ebb-sampler/ebb/internal/lexicon"
)

// A name is what a table or a column is called, taken apart.
type name struct {
	words  string   // all of them
	stem   []string // those that say what it is about
	key    bool     // it says "id", "code" or the like
	serial bool     // it says "number", which may be a count
}

//nolint:misspell // the words are of many languages
var (
	keyWord   = lazy.Regexp(`^(pk|fk|sk|ref|oid|cd|cod|clave|chave|chiave|cle|sleutel)$`)
	gluedKey  = lazy.Regexp(`^(?:(\pL{3,}?)(?:id|key|code|nr|uuid)|id(\pL{4,}))$`)
	notGlued  = lazy.Regexp(`(paid|valid|void|grid|hybrid|liquid|fluid|solid|rapid|humid|acid|lipid|covid|android|madrid|bid|oid|turkey|hockey|monkey|whiskey)$|^(ide|idi|idl|ido)`)
	tableWord = lazy.Regexp(`^(tbl|tb|t|dim|fact|fct|lkp|lu|stg|raw|src|table|data|dataset|master|list|dbo|public|main|\d+)$`)
	wordy     = lazy.Regexp(`(name|title|label|description|nom|nombre|nome|titel)$`)
	// measure matches the names of numbers that count or measure, and so are no keys.
	measure = lazy.Regexp(`^(n|num|number of|total|max|min|avg|mean|sum) |(^| )(age|amount|balance|calories|cost|count|days?|distance|duration|height|hours?|length|` +
		`level|minutes?|month|percent|pct|points|position|price|priority|qty|quantity|rank|rate|rating|salary|score|seconds|size|speed|stock|time|total|` +
		`units|value|volume|week|weight|width|year|alter|anzahl|betrag|gewicht|jahr|menge|preis|punkte|montant|poids|prix|quantite|annee|ano|cantidad|edad|` +
		`importe|peso|precio|quantidade|preco|idade|valor|prezzo|quantita|aantal|prijs|cena|ilosc|цена|количество|сумма|возраст|数量|金額|金额|価格|价格|年齢|年龄)$`)
	// above matches the name of a row's parent in its own table.
	above = lazy.Regexp(`(^| )(parent|manager|mgr|boss|supervisor|mentor|sponsor|referrer|predecessor|previous|prev|mother|father|sire|dam|chef|jefe|` +
		`vorgesetzter?|padre|pai|eltern|руководитель|родитель)( |$)|(reports?|reply|replies) ?to|(referred|invited|managed|replaced) ?by|^(上司|親|上级|父)`)
	// someone matches the name of a person's part in a row, such as seller.
	someone = lazy.Regexp(`(^| )(by|author|owner|creator|sender|recipient|receiver|seller|buyer|follower|followee|followed|friend|assignee|reporter|reviewer|` +
		`host|guest|winner|loser|payer|payee)$`)
	staff   = lazy.Regexp(`(^| )(employees?|staff|personnel|workers?|agents?|mitarbeiter|employes?|empleados?|dipendenti|funcionarios?|medewerkers?|сотрудники?)$`)
	anybody = lazy.Regexp(`(^| )(users?|people|persons?|members?|accounts?|benutzer|utilisateurs?|usuarios?|utenti|пользователи)$`)
)

func columnName(text string) name {
	header := lexicon.Read(text)
	n := name{words: lexicon.Words(text), stem: lexicon.Stem(text), serial: header.Serial}
	n.key = header.Key || len(n.stem) < len(strings.Fields(n.words)) && !n.serial && strings.HasSuffix(n.words, "code")
	if kept := slices.DeleteFunc(slices.Clone(n.stem), keyWord().MatchString); len(kept) < len(n.stem) {
		n.stem, n.key = kept, true
	}
	if last := len(n.stem) - 1; last >= 0 && !n.key && !notGlued().MatchString(n.stem[last]) {
		if parts := gluedKey().FindStringSubmatch(n.stem[last]); parts != nil {
			n.stem[last], n.key = parts[1]+parts[2], true
		}
	}
	if len(n.stem) > 1 && len(n.stem[0]) == 1 && n.stem[0] != "n" { // the table's initial, as in o_custkey
		n.stem = n.stem[1:]
	}
	return n
}

func tableName(text string) name {
	n := name{stem: strings.Fields(lexicon.Words(text))}
	if kept := slices.DeleteFunc(slices.Clone(n.stem), tableWord().MatchString); len(kept) > 0 {
		n.stem = kept
	}
	n.words = strings.Join(n.stem, " ")
	return n
}

func (n name) keyed() bool { return n.key || n.serial }

func (n name) isWords() bool { return wordy().MatchString(n.words) }

func (n name) measures() bool { return !n.key && measure().MatchString(n.words) }

func (n name) last() string {
	if len(n.stem) == 0 {
		return ""
	}
	return n.stem[len(n.stem)-1]
}

// plurals lists the endings of a singular and of its plural.
var plurals = [][2]string{
	{"", ""}, {"", "s"}, {"", "es"}, {"y", "ies"}, {"f", "ves"}, {"fe", "ves"}, {"is", "es"}, {"ix", "ices"}, {"ex", "ices"}, {"um", "a"}, {"us", "i"},
	{"person", "people"}, {"child", "children"}, {"man", "men"}, {"", "n"}, {"", "e"}, {"", "en"}, {"", "er"}, {"", "x"}, {"al", "aux"},
	{"o", "i"}, {"e", "i"}, {"a", "e"}, {"ao", "oes"}, {"", "y"}, {"", "i"}, {"", "ler"}, {"", "lar"}, {"", "ы"}, {"", "и"}, {"а", "ы"}, {"а", "и"}, {"ь", "и"},
}

// isPlural reports whether many is the plural of one, or the same word.
func isPlural(one, many string) bool {
	return one != "" && slices.ContainsFunc(plurals, func(endings [2]string) bool {
		stem, ok := strings.CutSuffix(one, endings[0])
		return ok && stem+endings[1] == many
	})
}

// sameThing reports whether some words name the rows of a table.
func sameThing(words, table []string) bool {
	a, b := strings.Join(words, ""), strings.Join(table, "")
	return isPlural(a, b) || b != "" && (a == b+"s" || a == b+"es")
}

// endsWith reports whether the last words of a name are for the rows of a table.
func (n name) endsWith(table []string) bool {
	for k := range n.stem {
		if sameThing(n.stem[k:], table) {
			return true
		}
	}
	return false
}

// isShortFor reports whether a word is the start of another, as cust is of customers,
// or its consonants, as dept is of department.
func isShortFor(short, long string) bool {
	if utf8.RuneCountInString(short) < 3 && len(short) < 6 || long == "" || short[0] != long[0] {
		return false
	}
	if strings.HasPrefix(long, short) || isPlural(short, long) {
		return true
	}
	if len(short) > 5 || strings.ContainsAny(short[2:], "aeiou") {
		return false
	}
	for _, letter := range short {
		at := strings.IndexRune(long, letter)
		if at < 0 {
			return false
		}
		long = long[at+1:]
	}
	return true
}

// hasRoleFor reports whether a column names a person of the sort that a table holds.
func (n name) hasRoleFor(table name) bool {
	role := lexicon.Read(n.words).Role
	handles := role == lexicon.Handler || n.last() == "by"
	switch {
	case staff().MatchString(table.words):
		return handles
	case anybody().MatchString(table.words):
		return handles || role == lexicon.Person || someone().MatchString(n.last())
	}
	return !handles && someone().MatchString(n.last()) && lexicon.Read(strings.TrimSuffix(table.last(), "s")).Role == lexicon.Person
}
