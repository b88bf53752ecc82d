package rules

import (
	"math"
	"slices"
)

// bridgesEach bounds the bridges for each formula, as a chain of n formulas has n² of them, and a web more.
const bridgesEach = 15

// findBridges keeps the formulas that follow from others only through a column that may be blank.
// With net = price * quantity and total = net + tax, a row with a blank net needs total = price * quantity + tax.
func (f *finder) findBridges() {
	sure := slices.DeleteFunc(slices.Clone(f.chosen), func(r *relation) bool { return !r.isSure })
	if !slices.ContainsFunc(sure, func(r *relation) bool { return slices.ContainsFunc(r.columns, f.isGappy) }) {
		return
	}
	known, filled := slices.Clone(sure), f.newFillings()
	isKept := func(columns []int) bool {
		isFilled := filled.with(columns)
		return follows(columns, slices.DeleteFunc(slices.Clone(known), func(r *relation) bool {
			return slices.ContainsFunc(r.columns, func(j int) bool { return !isFilled(j) }) || r.truncates() && len(r.columns) < len(columns)
		}))
	}
	most := (1 + bridgesEach) * len(sure)
	// What the probes guessed comes first, as it is worded more plainly than what is substituted.
	guesses := slices.DeleteFunc(f.guesses, func(g guess) bool { return !follows(g.columns(), f.chosen) })
	for done := 0; done < len(known) && len(known) < most; {
		for ; done < len(known); done++ {
			for _, other := range sure {
				guesses = append(guesses, f.eliminate(known[done], other)...)
				guesses = append(guesses, f.eliminate(other, known[done])...)
			}
		}
		for _, r := range f.relations(guesses, isKept) {
			if len(known) < most && !isKept(r.columns) && f.keepBridge(r) {
				known = append(known, r)
			}
		}
		guesses = nil
	}
}

func (f *finder) isGappy(column int) bool { return f.gappy[column] }

// truncates reports whether a relation rounds up or down, and so may have lost a small term of a longer one.
func (r *relation) truncates() bool {
	return len(r.ways) > 0 && (r.ways[0].entry.Formula.Fit == floor || r.ways[0].entry.Formula.Fit == ceiling)
}

// keepBridge keeps a relation that has no exceptions, if it can in the direction in which the row is computed.
func (f *finder) keepBridge(r *relation) bool {
	f.sharpenAll(r)
	k := slices.IndexFunc(r.ways, func(w way) bool {
		return r.isTight(w) && f.decided[w.entry.Formula.Result] != nil && f.mayDecide(w.entry.columns)
	})
	e := r.ways[max(k, 0)].entry
	if !f.confirm(e) || e.Near {
		return false
	}
	f.found = append(f.found, e)
	return true
}

// eliminate solves one relation for each column with blanks that it shares with another, and substitutes that there.
func (f *finder) eliminate(from, into *relation) (guesses []guess) {
	for _, solved := range from.formulas() {
		if from == into || !f.gappy[solved.Result] || !slices.Contains(into.columns, solved.Result) {
			continue
		}
		for _, form := range into.formulas() {
			if form.Result == solved.Result || slices.Contains(solved.inputs, form.Result) {
				continue
			}
			g, of := guess{result: form.Result}, form.Of.substitute(solved.Result, solved.Of)
			if of.link() == nil {
				g.addTerms(of, len(of)-1, 1)
			}
			if len(g.terms) > 0 {
				guesses = append(guesses, g)
			}
		}
	}
	return guesses
}

// formulas returns the ways to solve a relation, or the one in which the user stated it.
func (r *relation) formulas() []*formula {
	var all []*formula
	if r.stated != nil {
		all = append(all, r.stated)
	}
	for _, w := range r.ways {
		all = append(all, w.entry.Formula)
	}
	return all
}

// addTerms adds a multiple of the part of an expression that ends at node k. It leaves out constant
// terms, which are fitted anew, and terms that cancel.
func (g *guess) addTerms(e expression, k int, factor float64) {
	switch n := e[k]; {
	case n.Op == constant:
	case n.Op == '+' || n.Op == '-':
		g.addTerms(e, n.left, factor)
		g.addTerms(e, k-1, factor*n.Op.sign())
	case n.Op == '*' && e[n.left].Op == constant:
		g.addTerms(e, k-1, factor*e[n.left].Value)
	case n.Op == '/' && e[k-1].Op == constant:
		g.addTerms(e, n.left, factor/e[k-1].Value)
	default:
		term := e.part(k)
		t := slices.IndexFunc(g.terms, term.equals)
		if t < 0 {
			g.terms, g.coefficients = append(g.terms, term), append(g.coefficients, factor)
			return
		}
		g.coefficients[t] += float64(factor)
		if math.Abs(g.coefficients[t]) < 1e-9*math.Abs(factor) {
			g.terms, g.coefficients = slices.Delete(g.terms, t, t+1), slices.Delete(g.coefficients, t, t+1)
		}
	}
}

// fillings tell which cells the rules about blanks fill, when some others have values.
type fillings struct {
	row   *Row
	start mark
}

func (f *finder) newFillings() *fillings {
	s := &Set{Rules: slices.DeleteFunc(slices.Clone(f.found), func(e *entry) bool { return e.Blank == nil || e.Near })}
	domains := make([]Domain, len(f.columns))
	for j := range domains {
		domains[j] = Domain{Blank: f.gappy[j], Filled: true, Lo: -math.MaxFloat64, Hi: math.MaxFloat64}
	}
	// Neither can fail: the rules were bound before, and a lenient start leaves out any that nothing keeps.
	_ = s.Bind(f.table.Frame.Schema)
	row := s.NewRow()
	_ = row.Start(domains, true)
	return &fillings{row, row.mark()}
}

// with gives some columns values, and returns a test that is good until the next call.
func (l *fillings) with(columns []int) (isFilled func(column int) bool) {
	l.row.undo(l.start)
	l.row.budget = revisions * len(l.row.set.Rules)
	for _, j := range columns {
		l.row.makeFilled(j)
	}
	l.row.propagate()
	return func(column int) bool { return !l.row.domains[column].Blank }
}
