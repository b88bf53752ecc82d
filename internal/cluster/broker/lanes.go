package broker

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ebb-sampler/ebb/pkg/messages"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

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

// filterAllVersions is Filter for a job that may be of other numerics.
func (l Lane) filterAllVersions(job string) string { return l.withVersion("*").Filter(job) }

// OfNumerics returns the lane as workers of some numerics version have it.
func (l Lane) OfNumerics(numerics int) Lane { return l.withVersion(strconv.Itoa(numerics)) }

func (l Lane) withVersion(token string) Lane {
	if base, ok := strings.CutSuffix(l.Prefix, fmt.Sprint(".", solver.Numerics)); ok {
		l.Prefix = base + "." + token
	}
	return l
}

// parse undoes Subject.
func (l Lane) parse(subject string) (job string, batch uint64, ok bool) {
	rest, inLane := strings.CutPrefix(subject, l.Prefix+".")
	job, number, _ := strings.Cut(rest, ".")
	batch, err := strconv.ParseUint(number, 10, 64)
	return job, batch, inLane && err == nil && messages.CheckID(job) == nil
}

// SamplesOf returns the lane that holds a job's samples.
func SamplesOf(job *messages.Job) Lane {
	if job.Detached {
		return Kept(job.ID)
	}
	return Samples
}
