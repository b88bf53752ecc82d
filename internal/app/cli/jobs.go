package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ebb-sampler/ebb/internal/app/command"
	"github.com/ebb-sampler/ebb/pkg/messages"
)

type jobsCommand struct {
	JSON bool `help:"Print one JSON object, with the lists \"jobs\" and \"workers\"."`
	command.NATSFlags
}

func (*jobsCommand) Help() string { return "Example:\n\n  ebb jobs --nats nats://127.0.0.1:4222" }

// A jobLine is what users see of a job's record.
type jobLine struct {
	ID       string         `json:"id"`
	State    messages.State `json:"state"`
	Model    string         `json:"model"`
	Seed     uint64         `json:"seed,string"`
	Detached bool           `json:"detached"`
	Rows     uint64         `json:"rows"` // 0 for no end
	Done     uint64         `json:"done"`
	Waiting  string         `json:"waiting,omitempty"`
	Cause    string         `json:"cause,omitempty"`
	Created  time.Time      `json:"created"`
	Expires  time.Time      `json:"expires,omitzero"`
}

func (j *jobsCommand) Run(ctx context.Context, c *console) error {
	e, err := connect(ctx, j.NATSFlags)
	if err != nil {
		return err
	}
	defer e.close()
	asking, cancel := context.WithTimeout(ctx, answerWithin) // a pager may take longer over the answer
	defer cancel()
	workers, err := e.Workers(asking)
	if err != nil {
		return err
	}
	records, err := e.Jobs(asking)
	if err != nil {
		return err
	}

	jobs := make([]jobLine, len(records))
	for i, r := range records {
		expires, _ := r.Expires()
		jobs[i] = jobLine{r.ID, r.State, r.Model.Name, r.Seed, r.Detached, r.Rows, r.Progress.Rows, r.Waiting(workers), r.Cause, r.Created, expires}
	}
	out := pipe{ctx, c.stdout}
	if j.JSON {
		return printJSON(out, map[string]any{"jobs": jobs, "workers": append([]messages.Worker{}, workers...)})
	}
	return cmp.Or(printJobs(out, jobs), printWorkers(out, workers))
}

func printJobs(w io.Writer, jobs []jobLine) error {
	if len(jobs) == 0 {
		_, err := fmt.Fprintln(w, "No jobs.")
		return err
	}
	rows := [][]string{{"JOB", "STATE", "MODEL", "ROWS", "AGE", "EXPIRES IN", "NOTE"}}
	for _, job := range jobs {
		done, expires, note := fmt.Sprint(job.Done), "", job.Cause
		if job.Rows > 0 {
			done = fmt.Sprintf("%d/%d", job.Done, job.Rows)
		}
		if !job.Expires.IsZero() {
			expires = max(0, time.Until(job.Expires)).Round(time.Second).String()
		}
		if job.Waiting != "" {
			note = "waiting: " + job.Waiting
		}
		rows = append(rows, []string{job.ID, string(job.State), job.Model, done, time.Since(job.Created).Round(time.Second).String(), expires, note})
	}
	return printColumns(w, rows)
}

func printWorkers(w io.Writer, workers []messages.Worker) error {
	rows := [][]string{{}, {"STAGE", "WORKERS", "SLOTS", "BUSY", "SERVES"}}
	for _, stage := range messages.Stages {
		var live, slots int
		var busy float64
		var serves []string
		for _, worker := range workers {
			if worker.Stage == stage {
				live, slots = live+1, slots+worker.Slots
				busy += worker.Load.BusyShare * float64(worker.Slots)
				serves = append(serves, worker.Serves...)
			}
		}
		slices.Sort(serves)
		rows = append(rows, []string{
			string(stage), fmt.Sprint(live), fmt.Sprint(slots),
			fmt.Sprintf("%.0f%%", 100*busy/float64(max(1, slots))), strings.Join(slices.Compact(serves), ", "),
		})
	}
	return printColumns(w, rows)
}
