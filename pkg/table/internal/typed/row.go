package typed

// A Row gathers the text of a row's cells in one allocation.
type Row struct {
	// Text is what a cell is appended to, before [Row.End] claims it.
	Text []byte

	used  int
	spans [][2]int
	cells []string
}

// NewRow returns a row of blanks.
func NewRow(width int) *Row { return &Row{spans: make([][2]int, width), cells: make([]string, width)} }

// End makes cell j of the text that was appended since the last call.
func (r *Row) End(j int) { r.spans[j], r.used = [2]int{r.used, len(r.Text)}, len(r.Text) }

// Take returns the cells, in a slice that the next call reuses, and makes the row blank.
func (r *Row) Take() []string {
	all := string(r.Text)
	for j, span := range r.spans {
		r.cells[j] = all[span[0]:span[1]]
	}
	r.Text, r.used = r.Text[:0], 0
	clear(r.spans)
	return r.cells
}
