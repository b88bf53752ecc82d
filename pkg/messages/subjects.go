package messages

import (
	"crypto/rand"
	"fmt"
	"strings"
)

// Prefix starts every subject of Ebb's.
const Prefix = "ebb."

// Core NATS subjects. A lost message on any of them costs time and nothing else.
const (
	Workers  = "ebb.workers"  // a [Worker], every second
	RollCall = "ebb.rollcall" // empty; every worker announces itself at once
	Full     = "ebb.full"     // empty; the store has refused a write, so jobs give up what they can spare
	Wake     = "ebb.wake"     // the id of a job that needs a noiser
	Starts   = "ebb.start"    // a [Start]
)

// ScoreSubject is where one scorer takes a [ScoreRequest].
func ScoreSubject(scorer string) string { return "ebb.score." + scorer }

// NewsSubject carries a job's [News].
func NewsSubject(job string) string { return "ebb.news." + job }

// DemandSubject carries the [Demand] of a job's readers.
func DemandSubject(job string) string { return "ebb.demand." + job }

// NewID returns a random name for a job, a worker or a reader.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// CheckID reports whether id could have come from NewID, and so is safe in a subject.
func CheckID(id string) error {
	if !spelt(id, 12, "abcdefghijklmnopqrstuvwxyz234567") {
		return fmt.Errorf("%.40q is not an id: an id has 12 characters, each of a-z or 2-7", id)
	}
	return nil
}
