package store

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/callflow/callflow/internal/adapter/fair"
	"github.com/callflow/callflow/internal/serve/periodic"
)

const (
	// pollInterval is how soon one replica sees the jobs and changes of another.
	pollInterval = 200 * time.Millisecond
	// River looks at scheduled jobs every five seconds, but is exact about a short
	// snooze. So a job for later is scheduled this much early, and snoozes the rest.
	scheduleEarly = 5 * time.Second
	maxAttempts   = 10_000
	deadlineQueue = "deadlines"
	callQueue     = "calls"
)

var discard = slog.New(slog.DiscardHandler)

// A Job is background work on a thread. It runs at least once, on any replica.
// It is stored unencrypted, so it holds nothing but ids and times.
type Job struct {
	Thread string `json:"thread"`
	// Tenant is set as the job is stored.
	Tenant string `json:"tenant,omitempty"`
	// Task says what to do, and ID to what.
	Task string `json:"task"`
	ID   int    `json:"id,omitempty"`
	// At is the earliest time to run.
	At time.Time `json:"at,omitzero"`
	// Timeout bounds one attempt.
	Timeout time.Duration `json:"timeout,omitempty"`
}

// Kind implements [river.JobArgs]. Its number is the version of the format.
func (Job) Kind() string { return "thread.v1" }

func (j Job) insertion() river.InsertManyParams {
	options := &river.InsertOpts{}
	if !j.At.IsZero() { // slow tools that take every worker must not hold up a deadline
		options.Queue = deadlineQueue
	}
	if time.Until(j.At) > scheduleEarly {
		options.ScheduledAt = j.At.Add(-scheduleEarly)
	}
	return river.InsertManyParams{Args: j, InsertOpts: options}
}

// A CallJob is background work on a call. Like a [Job], it holds nothing but ids.
type CallJob struct {
	Call   string `json:"call"`
	Tenant string `json:"tenant"`
	Task   string `json:"task"`
	// Target and Number name a webhook.
	Target int `json:"target,omitempty"`
	Number int `json:"number,omitempty"`
}

// Kind implements [river.JobArgs].
func (CallJob) Kind() string { return "call.v1" }

func (j CallJob) insertion() river.InsertManyParams {
	return river.InsertManyParams{Args: j, InsertOpts: &river.InsertOpts{Queue: callQueue}}
}

// Start runs jobs, and follows the other replicas, until [Store.Drain] and [Store.Close].
func (s *Store) Start(ctx context.Context, workers Workers) (err error) {
	registry := river.NewWorkers()
	river.AddWorker(registry, &threadWorker{store: s, places: fair.NewPlaces(workers.Max), work: workers.Work})
	river.AddWorker(registry, &callWorker{store: s, places: fair.NewPlaces(callWorkers)})
	s.jobsReady = localListener{make(chan struct{}, 1)}
	s.jobs, err = river.NewClient(localDriver{s.driver, s.jobsReady}, &river.Config{
		ID: s.process, Workers: registry, ErrorHandler: failures{workers.Log}, Logger: slog.New(warnings{workers.Log.Handler()}),
		// River hands out jobs in order. It fetches all that it can, so that one tenant's cannot hide another's.
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: river.QueueNumWorkersMax, FetchCooldown: 2 * time.Millisecond},
			callQueue:          {MaxWorkers: river.QueueNumWorkersMax},
			deadlineQueue:      {MaxWorkers: 64},
		},
		FetchPollInterval: pollInterval, MaxAttempts: maxAttempts, CompletedJobRetentionPeriod: time.Minute,
		// A job with a longer timeout of its own is rescued only after that.
		JobTimeout: 30 * time.Second, RescueStuckJobsAfter: 45 * time.Second,
	})
	if err != nil {
		return err
	}
	if err := s.join(ctx); err != nil {
		return err
	}
	if err := s.beat(ctx); err != nil {
		return err
	}
	if err := s.jobs.Start(s.open); err != nil {
		return err
	}
	s.background.Go(func() { <-s.jobs.Stopped() })
	s.every(beatInterval, workers.Log, s.beat)
	s.every(pollInterval, workers.Log, s.pollWatches)
	if s.postgres {
		s.every(releaseInterval, workers.Log, s.recoverJobs)
	}
	return nil
}

// Drain takes no more jobs, and waits for those under way. When ctx ends they
// are cancelled, and have a moment to store what became of them.
func (s *Store) Drain(ctx context.Context) {
	s.draining.Store(true)
	if s.jobs.Stop(ctx) != nil {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = s.jobs.StopAndCancel(grace) // what is left is recovered as after a crash
	}
}

func (s *Store) every(interval time.Duration, log *slog.Logger, work func(context.Context) error) {
	ctx := s.open
	s.background.Go(func() {
		periodic.Try(ctx, interval, func() error { return work(ctx) }, func(err error) {
			log.Warn("the database cannot be reached", "error", err)
		})
	})
}

// warnings keeps River's routine reports out of the log.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
