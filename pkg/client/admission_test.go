package client

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ebb-sampler/ebb/internal/must"
)

func TestAJobWaitsUntilAnotherGivesUpItsPlace(t *testing.T) {
	for want, first := range map[time.Duration]func(place){
		0:            func(p place) { p.keep(0); p.keep(0) },
		placeUnread:  func(p place) { p.keep(placeUnread) },
		placeStarved: func(p place) { p.keep(placeUnread); p.keep(placeStarved) },
	} {
		synctest.Test(t, func(t *testing.T) {
			c, began := &Client{admitted: make(chan struct{}, 2)}, time.Now()
			first(must.Get(c.admit(t.Context())))
			must.Get(c.admit(t.Context())).keep(time.Hour)
			must.Get(c.admit(t.Context())).keep(time.Hour)
			if got := time.Since(began); got != want {
				t.Errorf("waited %v in place of %v", got, want)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if _, err := c.admit(ctx); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a third place of two: %v", err)
			}
		})
	}
}
