package messages

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/solver"
)

// Prefix starts every subject of Ebb's.
const Prefix = "ebb."

// Core NATS subjects. A lost message on any of them costs time and nothing else.
const (
	Workers  = "ebb.workers"  // a [Worker], every second
	RollCall = "ebb.rollcall" // empty; every worker announces itself at once
	Wake     = "ebb.wake"     // the id of a job that needs a noiser
)

// ScoreSubject is where one scorer takes a [ScoreRequest].
func ScoreSubject(scorer string) string { return "ebb.score." + scorer }

// NewsSubject carries a job's [News].
func NewsSubject(job string) string { return "ebb.news." + job }

// DemandSubject carries the [Demand] of a job's readers.
func DemandSubject(job string) string { return "ebb.demand." + job }

// A Lane is a JetStream stream that holds batches, each on a subject of its own.
type Lane struct {
	Stream string
	Prefix string // the subject of a batch is Prefix.JOB.BATCH
}

// The lanes that all jobs share. The two work queues have the numerics version
// in their subjects, so a worker never receives a batch of another version.
var (
	Noised   = Lane{"EBB_NOISED", fmt.Sprint("ebb.noised.", solver.Numerics)}
	Finished = Lane{"EBB_FINISHED", fmt.Sprint("ebb.finished.", solver.Numerics)}
	Samples  = Lane{"EBB_SAMPLES", "ebb.samples"}
)

// Kept is the lane that holds the samples of one detached job.
func Kept(job string) Lane { return Lane{"EBB_KEPT_" + job, "ebb.kept"} }

// Subject returns the subject of one batch.
func (l Lane) Subject(job string, batch uint64) string {
	return l.Prefix + "." + job + "." + strconv.FormatUint(batch, 10)
}

// Filter matches every batch of a job, or of all jobs for "*".
func (l Lane) Filter(job string) string { return l.Prefix + "." + job + ".*" }

// FilterAllVersions is Filter for a job that may be of other numerics.
func (l Lane) FilterAllVersions(job string) string { return l.withVersion("*").Filter(job) }

// OfNumerics returns the lane as workers of some numerics version have it.
func (l Lane) OfNumerics(numerics int) Lane { return l.withVersion(strconv.Itoa(numerics)) }

func (l Lane) withVersion(token string) Lane {
	if base, ok := strings.CutSuffix(l.Prefix, fmt.Sprint(".", solver.Numerics)); ok {
		l.Prefix = base + "." + token
	}
	return l
}

// Parse undoes Subject.
func (l Lane) Parse(subject string) (job string, batch uint64, ok bool) {
	rest, inLane := strings.CutPrefix(subject, l.Prefix+".")
	job, number, _ := strings.Cut(rest, ".")
	batch, err := strconv.ParseUint(number, 10, 64)
	return job, batch, inLane && err == nil && CheckID(job) == nil
}

var idForm = regexp.MustCompile(`^[a-z2-7]{12}$`)

// NewID returns a random name for a job, a worker or a reader.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// CheckID reports whether id could have come from NewID, and so is safe in a subject.
func CheckID(id string) error {
	if !idForm.MatchString(id) {
		return fmt.Errorf("%.40q is not an id: an id has 12 characters, each of a-z or 2-7", id)
	}
	return nil
}
