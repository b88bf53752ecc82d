package client

import (
	"context"
	"time"
)

const (
	// maxAdmitted bounds a client's small jobs that wait for their first rows. A job that waits
	// in the cluster costs a lease, audits and reports, so a long queue there would leave no
	// time for rows. One that waits in Submit costs nothing.
	maxAdmitted = 128
	// A job keeps its place only for so long before it is read, and then before its rows come.
	// So jobs that nobody reads yet, or that no scorer serves, do not keep the others out.
	placeUnread  = 10 * time.Millisecond
	placeStarved = 5 * time.Second
)

// A place is one of a client's maxAdmitted. A job that is not small has the zero place.
type place struct {
	expiry *time.Timer
}

// admit waits for a place, and keeps it for at most placeStarved.
func (c *Client) admit(ctx context.Context) (place, error) {
	select {
	case c.admitted <- struct{}{}:
		return place{time.AfterFunc(placeStarved, func() { <-c.admitted })}, nil
	case <-ctx.Done():
		return place{}, ctx.Err()
	}
}

// keep gives the place up after d, unless that has happened already.
func (p place) keep(d time.Duration) {
	if p.expiry != nil && p.expiry.Stop() {
		p.expiry.Reset(d)
	}
}
