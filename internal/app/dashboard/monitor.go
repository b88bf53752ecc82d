package dashboard

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ebb-sampler/ebb/internal/app/load"
	"github.com/ebb-sampler/ebb/internal/cluster/broker"
	"github.com/ebb-sampler/ebb/internal/wait"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

// period is the time over which rates are taken.
const period = 6 * time.Second

// A cluster is the pipeline and its jobs, as the page shows them.
type cluster struct {
	Stages     []stage `json:"stages"`
	Bottleneck string  `json:"bottleneck"`
	Trouble    string  `json:"trouble"` // of a worker or the store, which may be keeping jobs from starting
	Jobs       []job   `json:"jobs"`

	workers []messages.Worker
}

type stage struct {
	Name    messages.Stage `json:"name"`
	Workers []worker       `json:"workers"`
	Busy    float64        `json:"busy"`
	Rate    float64        `json:"rate"` // rows a second
	Backlog int64          `json:"backlog"`
}

type worker struct {
	Host  string  `json:"host"`
	Slots int     `json:"slots"`
	Busy  float64 `json:"busy"`
}

type job struct {
	ID      string         `json:"id"`
	Model   string         `json:"model"`
	State   messages.State `json:"state"`
	Planned bool           `json:"planned"`
	Rows    uint64         `json:"rows"` // 0 for no end
	Done    uint64         `json:"done"`
	Rate    float64        `json:"rate"`
	Left    float64        `json:"left"` // seconds; 0 if unknown
	Age     float64        `json:"age"`  // seconds
	Waiting string         `json:"waiting"`
	Cause   string         `json:"cause"`
}

// A reading is the cluster's counters at one time.
type reading struct {
	at      time.Time
	workers []messages.Worker
	jobs    []*messages.Job
}

// A monitor turns readings into rates.
type monitor struct {
	broker *broker.Broker
	roster *broker.Roster // which keeps a worker that is too busy to answer in time

	mu       sync.Mutex
	pace     pace
	readings []reading // of the last period
	latest   *cluster
	examined time.Time
	fault    string // of the store, then
}

func (m *monitor) look(ctx context.Context) (*cluster, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.pace.due() {
		return m.latest, nil
	}
	m.readings = slices.DeleteFunc(m.readings, func(r reading) bool { return time.Since(r.at) > period })
	var listed time.Time
	for range max(1, 2-len(m.readings)) { // a rate needs two
		r := reading{at: time.Now()}
		// After a roll call the counters are all of one moment.
		err := cmp.Or(m.broker.Conn.Publish(messages.RollCall, nil), wait.Sleep(ctx, broker.RollCallTime))
		if err != nil {
			return nil, err
		}
		r.workers, _ = m.roster.Workers()
		listed = time.Now()
		if r.jobs, err = m.broker.Jobs(ctx); err != nil {
			return nil, err
		}
		m.readings = append(m.readings, r)
	}
	m.pace.rest(listed, 20)
	m.latest = compare(m.readings)
	m.latest.Trouble = cmp.Or(m.latest.Trouble, m.examine(ctx))
	return m.latest, nil
}

// examine asks the store of an idle cluster whether it is sound, now and then. No worker would notice.
func (m *monitor) examine(ctx context.Context) string {
	if jobs := m.latest.Jobs; len(jobs) > 0 && jobs[0].State == messages.Running {
		return ""
	}
	if time.Since(m.examined) > period {
		m.examined, m.fault = time.Now(), ""
		if err := m.broker.ExamineJobs(ctx); err != nil {
			m.fault = err.Error()
		}
	}
	return m.fault
}

// compare describes the last of two or more readings.
func compare(readings []reading) *cluster {
	before, now := readings[0], readings[len(readings)-1]
	seconds := now.at.Sub(before.at).Seconds()
	// A worker that was not in the first reading has no rate yet, whatever its counters say.
	earlier := map[string]messages.Worker{}
	for _, w := range slices.Concat(now.workers, before.workers) {
		earlier[w.ID] = w
	}
	var start []messages.Worker
	for _, w := range now.workers {
		start = append(start, earlier[w.ID])
	}
	usage := load.UsageOf(start, now.workers, seconds)

	c := &cluster{Bottleneck: usage.Bottleneck, workers: now.workers}
	for _, name := range messages.Stages {
		s := stage{Name: name, Workers: []worker{}, Busy: usage.Busy[name]}
		for i, w := range now.workers {
			if w.Stage != name {
				continue
			}
			s.Workers = append(s.Workers, worker{w.Host, w.Slots, w.Load.BusyShare})
			s.Rate += float64(w.Load.Rows-start[i].Load.Rows) / seconds
			if name == messages.Scorer {
				s.Backlog += w.Load.Backlog
			} else { // they all report the one queue that they share
				s.Backlog = max(s.Backlog, w.Load.Backlog)
			}
		}
		c.Stages, c.Trouble = append(c.Stages, s), cmp.Or(c.Trouble, messages.TroubleOf(now.workers, name))
	}
	c.Jobs = listJobs(readings)
	return c
}

// listJobs returns the unfinished jobs and then the others, the newest first.
func listJobs(readings []reading) []job {
	first := map[string]*messages.Job{}
	for _, r := range slices.Backward(readings) {
		for _, record := range r.jobs {
			first[record.ID] = record
		}
	}
	now := readings[len(readings)-1]
	jobs := []job{}
	for _, r := range slices.Backward(now.jobs) {
		j, old := describeJob(r, now.workers), first[r.ID]
		if seconds := r.Updated.Sub(old.Updated).Seconds(); r.State == messages.Running && j.Waiting == "" && seconds > 0 && j.Done > old.Progress.Rows {
			j.Rate = float64(j.Done-old.Progress.Rows) / seconds
			j.Left = float64(j.Rows-min(j.Rows, j.Done)) / j.Rate
		}
		jobs = append(jobs, j)
	}
	rank := map[messages.State]int{messages.Running: -3, messages.Queued: -2, messages.Paused: -1}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(rank[a.State], rank[b.State]) })
	return jobs
}
