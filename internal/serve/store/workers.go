package store

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/callflow/callflow/internal/adapter/fair"
)

const (
	// callWorkers is how many webhooks and analyses run at once.
	callWorkers = 200
	// A job waits for a place in memory, where it starts soonest. If that takes longer than
	// placeWait, or its tenant has maxWaiting there, it goes back, and another replica may take it.
	placeWait  = 5 * time.Second
	maxWaiting = 500

	callJobTimeout = 15 * time.Minute
	longestBackoff = 5 * time.Minute
)

// Workers say how jobs are run.
type Workers struct {
	// Max is how many jobs of threads this process runs at once.
	Max int
	// Work does a job. After an error or a crash it is tried again; attempt counts from 1.
	Work func(ctx context.Context, job Job, attempt int) error
	Log  *slog.Logger
}

// A CallWork does a job for a call, as [Workers.Work] does for a thread.
type CallWork func(ctx context.Context, job CallJob, attempt int) error

// WorkOnCalls says how the jobs of calls are done. Until then, they wait.
func (s *Store) WorkOnCalls(work CallWork) { s.callWork.Store(&work) }

// Later is what a job returns to run again after a while, without having failed.
func Later(wait time.Duration) error { return river.JobSnooze(wait) }

// run does a job in one of the places, if it has any.
func (s *Store) run(ctx context.Context, job *rivertype.JobRow, tenant string, places *fair.Places, work func(context.Context) error) error {
	// After an outage, whoever had the job before may be about to store its outcome.
	if job.Attempt > 1 && !s.settled() || !s.inHand.take(job.ID) {
		return Later(time.Second)
	}
	defer s.inHand.drop(job.ID)
	ctx = fair.WithTenant(ctx, tenant)
	if places == nil {
		return work(ctx)
	}
	if places.Waiting(ctx) >= maxWaiting {
		return Later(time.Second + rand.N(time.Second))
	}
	patience, cancel := context.WithTimeout(ctx, placeWait)
	defer cancel()
	leave, err := places.Take(patience)
	if err != nil {
		return Later(0)
	}
	defer leave()
	if s.draining.Load() {
		return Later(0)
	}
	return work(ctx)
}

type threadWorker struct {
	river.WorkerDefaults[Job]
	store  *Store
	places *fair.Places
	work   func(context.Context, Job, int) error
}

func (w *threadWorker) Timeout(job *river.Job[Job]) time.Duration { return job.Args.Timeout }

func (w *threadWorker) NextRetry(job *river.Job[Job]) time.Time {
	return time.Now().Add(time.Duration(min(job.Attempt, 60)) * time.Second)
}

func (w *threadWorker) Work(ctx context.Context, job *river.Job[Job]) error {
	if early := time.Until(job.Args.At); early > 0 {
		return Later(early)
	}
	places := w.places
	if job.Queue == deadlineQueue {
		places = nil
	}
	return w.store.run(ctx, job.JobRow, job.Args.Tenant, places, func(ctx context.Context) error { return w.work(ctx, job.Args, job.Attempt) })
}

type callWorker struct {
	river.WorkerDefaults[CallJob]
	store  *Store
	places *fair.Places
}

func (w *callWorker) Timeout(*river.Job[CallJob]) time.Duration { return callJobTimeout }

// NextRetry doubles the wait from one second. Attempts that a crash cut short do not count.
func (w *callWorker) NextRetry(job *river.Job[CallJob]) time.Time {
	return time.Now().Add(min(time.Second<<min(len(job.Errors), 10), longestBackoff))
}

func (w *callWorker) Work(ctx context.Context, job *river.Job[CallJob]) error {
	work := w.store.callWork.Load()
	if work == nil {
		return Later(pollInterval)
	}
	return w.store.run(ctx, job.JobRow, job.Args.Tenant, w.places, func(ctx context.Context) error { return (*work)(ctx, job.Args, len(job.Errors)+1) })
}

// failures implements [river.ErrorHandler].
type failures struct{ log *slog.Logger }

func (f failures) HandleError(_ context.Context, job *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	f.log.Warn("a job will be tried again", "job", string(job.EncodedArgs), "error", err)
	return nil
}

// HandlePanic leaves it to River to log the panic.
func (failures) HandlePanic(context.Context, *rivertype.JobRow, any, string) *river.ErrorHandlerResult {
	return nil
}
