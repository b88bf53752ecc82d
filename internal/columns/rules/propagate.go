package rules

// revisions bounds the passes that only creep towards a fixed point, as when two
// rules shave a cent off each other's columns in turn.
const revisions = 256

func (r *Row) enqueue(k int) {
	if !r.queued[k] && !r.off[k] {
		r.queued[k], r.queue = true, append(r.queue, k)
	}
}

func (r *Row) wake(column int) {
	for _, k := range r.set.watchers[column] {
		r.enqueue(k)
	}
}

// propagate revises rules until none changes a domain, or one fails.
func (r *Row) propagate() bool {
	ok := true
	for next := 0; next < len(r.queue); next++ {
		k := r.queue[next]
		r.queued[k] = false
		r.budget--
		if ok && !r.revise(r.set.Rules[k]) {
			ok, r.culprit = false, k
		}
	}
	r.queue = r.queue[:0]
	return ok
}

// revise narrows the domains of a rule's cells, and returns false if the rule fails.
func (r *Row) revise(e *entry) bool {
	if r.gather(e.columns) {
		holds := e.rule.judge(r.cells) != broken
		if e.Near {
			return r.setFlag(e, holds)
		}
		return holds
	}
	if !e.Near {
		return r.enforce(e)
	}
	switch flag := &r.domains[e.flag]; {
	case flag.Lo == 1:
		return r.enforce(e)
	case flag.Hi == 0:
		return r.violate(e)
	}
	return true
}

// gather puts some cells in r.cells, if they are all fixed.
func (r *Row) gather(columns []int) bool {
	for _, j := range columns {
		d := &r.domains[j]
		if !d.isFixed() {
			return false
		}
		r.cells[j] = d.cell()
	}
	return true
}

func (r *Row) setFlag(e *entry, holds bool) bool {
	if holds {
		return r.clip(e.flag, 1, 1)
	}
	return r.clip(e.flag, 0, 0)
}

// enforce narrows the domains to those that keep a rule. A blank keeps any rule about
// values. So where one cell may be blank only that cell is narrowed, and where two may, none is.
func (r *Row) enforce(e *entry) bool {
	if e.Blank != nil {
		return e.rule.narrow(r)
	}
	doubtful := -1
	for _, j := range e.columns {
		switch d := &r.domains[j]; {
		case !d.Filled || d.Blank && doubtful >= 0:
			return true
		case d.Blank:
			doubtful = j
		}
	}
	r.doubtful = doubtful
	ok := e.rule.narrow(r)
	r.doubtful = -1
	return ok || doubtful >= 0 && r.makeBlank(doubtful)
}

// violate narrows the domains to those that break a near rule.
func (r *Row) violate(e *entry) bool {
	for _, j := range e.columns {
		if e.Blank == nil && !r.makeFilled(j) {
			return false
		}
	}
	o, ok := e.rule.(opposer)
	return !ok || o.oppose(r)
}
