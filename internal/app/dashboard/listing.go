package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// leastListed is the number of jobs that a page lists, unless it asks for more.
const leastListed = 100

// An Address tells the page's readers how to reach its cluster.
type Address struct {
	URL         string `json:"url"` // without secrets
	Domain      string `json:"domain"`
	Credentials bool   `json:"credentials"` // may be needed
}

// A listing is the cluster as one page has asked for it.
type listing struct {
	cluster
	Address  Address `json:"address"`
	Unlisted int     `json:"unlisted"` // jobs
	// Asked is the job that the page's address names, listed or not. If there is no such job, its id is Gone.
	Asked *job   `json:"asked"`
	Gone  string `json:"gone"`
}

func (d *dashboard) list(r *http.Request) (any, error) {
	c, err := d.monitor.look(r.Context())
	if err != nil {
		return nil, err
	}
	id := r.URL.Query().Get("job")
	listed, _ := strconv.Atoi(r.URL.Query().Get("listed"))
	l := listing{cluster: *c, Address: d.address}
	l.Jobs = c.Jobs[:min(len(c.Jobs), max(listed, leastListed))]
	l.Unlisted = len(c.Jobs) - len(l.Jobs)

	if k := slices.IndexFunc(c.Jobs, func(j job) bool { return j.ID == id }); k >= 0 {
		l.Asked = &c.Jobs[k]
		return l, nil
	}
	switch record, err := d.broker.Job(r.Context(), id); { // it may be newer than the list
	case messages.CheckID(id) != nil || errors.Is(err, broker.ErrAbsent):
		l.Gone = id
	case err != nil:
		return nil, err
	default:
		l.Asked = new(describeJob(record, c.workers))
	}
	return l, nil
}

// describeJob returns all that one reading says of a job.
func describeJob(r *messages.Job, workers []messages.Worker) job {
	j := job{
		ID: r.ID, Model: r.Model.Name, State: r.State, Planned: r.Planned(),
		Rows: r.Rows, Done: r.Progress.Rows, Age: max(time.Since(r.Created).Seconds(), 0), Cause: r.Cause,
	}
	if r.State.Active() {
		j.Waiting = r.Waiting(workers)
	}
	if r.State == messages.Running { // its record is silent on the troubles of later stages
		j.Waiting = cmp.Or(messages.TroubleOf(workers, messages.Collector), messages.TroubleOf(workers, messages.Integrator), j.Waiting)
	}
	return j
}
