package infer

import (
	"context"
	"errors"

	"github.com/ebb-sampler/ebb/pkg/table/internal/input"
)

// A stretch is some consecutive rows of text.
type stretch struct {
	cells  []string // row-major
	lines  []int
	expect int // rows to make room for, these and earlier ones included
}

var errEnough = errors.New("enough rows")

// pass feeds at most a number of rows to builders. One goroutine cuts the file
// into cells while this one reads them, which takes about as long.
func (t *Table) pass(ctx context.Context, builders []*builder, most int) error {
	const ahead = 8
	full, empty, stop := make(chan *stretch, ahead), make(chan *stretch, ahead), make(chan struct{})
	for range ahead {
		empty <- &stretch{}
	}
	var scanErr error
	go func() {
		defer close(full)
		scanErr = t.cut(ctx, most, empty, full, stop)
	}()

	for _, b := range builders {
		b.restart()
	}
	var err error
	width, rows, room := len(t.Sheet.Heading().Names), 0, 0
	for s := range full {
		if err != nil {
			continue // until cut has stopped
		}
		if rows += len(s.lines); rows > room {
			room = s.expect
			for _, b := range builders {
				b.cells.Reserve(room)
			}
		}
		if err = s.feed(builders, width); err != nil {
			close(stop)
		}
		empty <- s
	}
	if err != nil || errors.Is(scanErr, errEnough) {
		return err
	}
	return scanErr
}

func (s *stretch) feed(builders []*builder, width int) error {
	for i, line := range s.lines {
		for _, b := range builders {
			if err := b.add(s.cells[i*width+b.position], line); err != nil {
				return err
			}
		}
	}
	return nil
}

// cut fills stretches with the sheet's rows.
func (t *Table) cut(ctx context.Context, most int, empty <-chan *stretch, full chan<- *stretch, stop <-chan struct{}) error {
	const stretchCells, stretchRows = 16 << 10, 256
	var s *stretch
	rows := 0
	send := func() {
		if s != nil {
			s.expect = min(most, t.Sheet.ExpectRows(rows))
			full <- s
			s = nil
		}
	}
	defer send()
	return t.Sheet.Scan(ctx, func(cells []string, line int) error {
		switch {
		case rows == most:
			return errEnough
		case rows >= input.MaxCells/len(cells):
			return input.ErrTooMany
		case s == nil:
			select {
			case s = <-empty:
				s.cells, s.lines = s.cells[:0], s.lines[:0]
			case <-stop:
				return errEnough
			}
		}
		rows, s.cells, s.lines = rows+1, append(s.cells, cells...), append(s.lines, line)
		if len(s.cells) >= stretchCells || len(s.lines) == stretchRows {
			send()
		}
		return nil
	})
}
