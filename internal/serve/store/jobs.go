package store

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

const (
	// pollInterval is how soon one replica sees the jobs and changes of another.
	pollInterval    = 200 * time.Millisecond
	releaseInterval = 2 * time.Second
	// River looks at scheduled jobs every five seconds, but is exact about a short
	// snooze. So a job for later is scheduled this much early, and snoozes the rest.
	scheduleEarly = 5 * time.Second
	maxAttempts   = 10_000
	deadlineQueue = "deadlines"
)

var discard = slog.New(slog.DiscardHandler)

// A Job is background work on a thread. It runs at least once, on any replica.
// It is stored unencrypted, so it holds nothing but ids and times.
type Job struct {
	Thread string `json:"thread"`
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

// Workers say how jobs are run.
type Workers struct {
	// Max is how many jobs this process runs at once.
	Max int
	// Work does a job. After an error or a crash it is tried again; attempt counts from 1.
	Work func(ctx context.Context, job Job, attempt int) error
	Log  *slog.Logger
}

type worker struct {
	river.WorkerDefaults[Job]
	Workers
}

func (w *worker) Timeout(job *river.Job[Job]) time.Duration { return job.Args.Timeout }

func (w *worker) NextRetry(job *river.Job[Job]) time.Time {
	return time.Now().Add(time.Duration(min(job.Attempt, 60)) * time.Second)
}

func (w *worker) Work(ctx context.Context, job *river.Job[Job]) error {
	if early := time.Until(job.Args.At); early > 0 {
		return river.JobSnooze(early)
	}
	return w.Workers.Work(ctx, job.Args, job.Attempt)
}

// HandleError implements [river.ErrorHandler].
func (w *worker) HandleError(_ context.Context, job *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	w.Log.Warn("a job will be tried again", "job", string(job.EncodedArgs), "error", err)
	return nil
}

// HandlePanic implements [river.ErrorHandler]. River logs the panic itself.
func (w *worker) HandlePanic(context.Context, *rivertype.JobRow, any, string) *river.ErrorHandlerResult {
	return nil
}

// Start runs jobs, and follows the other replicas, until [Store.Drain] and [Store.Close].
func (s *Store) Start(ctx context.Context, workers Workers) (err error) {
	w, registry := &worker{Workers: workers}, river.NewWorkers()
	river.AddWorker(registry, w)
	s.jobsReady = localListener{make(chan struct{}, 1)}
	s.jobs, err = river.NewClient(localDriver{s.driver, s.jobsReady}, &river.Config{
		ID: s.process, Workers: registry, ErrorHandler: w, Logger: slog.New(warnings{workers.Log.Handler()}),
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: workers.Max, FetchCooldown: 2 * time.Millisecond},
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
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.jobs.Start(ctx); err != nil {
		return err
	}
	s.background.Go(func() { <-s.jobs.Stopped() })
	s.every(ctx, pollInterval, workers.Log, s.pollWatches)
	if s.postgres {
		s.every(ctx, releaseInterval, workers.Log, s.releaseJobs)
	}
	return nil
}

// Drain takes no more jobs, and waits for those under way. When ctx ends they
// are cancelled, and have a moment to store what became of them.
func (s *Store) Drain(ctx context.Context) {
	if s.jobs.Stop(ctx) != nil {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = s.jobs.StopAndCancel(grace) // what is left is recovered as after a crash
	}
}

// join releases the jobs that a crash has left. On SQLite the running jobs are
// all such only if no other server has the file, which each says by a shared lock.
func (s *Store) join(ctx context.Context) error {
	if s.postgres {
		return s.releaseJobs(ctx)
	}
	alone, err := s.servers.TryLock()
	if alone {
		err = errors.Join(s.releaseJobs(ctx), s.servers.Unlock())
	}
	return errors.Join(err, s.servers.RLock())
}

// releaseJobs hands the jobs of dead processes back to River at once. Its rescuer
// would do the same, but only when their timeouts had passed. A PostgreSQL
// replica is dead when its connections are gone.
func (s *Store) releaseJobs(ctx context.Context) error {
	query := `UPDATE river_job SET state = 'available' WHERE state = 'running'`
	if s.postgres {
		query += ` AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = attempted_by[cardinality(attempted_by)])`
	}
	_, err := s.writer.ExecContext(ctx, query)
	return err
}

func (s *Store) every(ctx context.Context, interval time.Duration, log *slog.Logger, work func(context.Context) error) {
	s.background.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for failing := false; ; {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			err := work(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				log.Warn("the database cannot be reached", "error", err)
			}
			failing = err != nil
		}
	})
}

// warnings keeps River's routine reports out of the log.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
