package studio

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/callflow/callflow/internal/serve/api"
)

// A jobSet holds the latest of each kind of long work, such as a run of evals. Work goes on while no page is open.
type jobSet struct {
	mutex   sync.Mutex
	latest  map[jobKey]*job
	closed  bool
	running sync.WaitGroup
}

type jobKey struct{ tenant, agent, kind string }

func jobKeyOf(r *http.Request, kind string) jobKey {
	return jobKey{tenantOf(r), r.PathValue("agent"), kind}
}

type job struct {
	mutex sync.Mutex
	state jobState
	stop  context.CancelFunc
}

type jobState struct {
	Running  bool   `json:"running"`
	Progress string `json:"progress,omitempty"`
	Stopped  bool   `json:"stopped,omitempty"`
	Error    string `json:"error,omitempty"`
	// result is the work's own. It is replaced, and never changed.
	result any
}

// start runs work in the background. It finds the result of the job before it in its own.
func (set *jobSet) start(key jobKey, work func(context.Context, *job) error) error {
	set.mutex.Lock()
	defer set.mutex.Unlock()
	before := set.latest[key].now()
	if before.Running || set.closed {
		return api.Errorf(http.StatusConflict, "running", "a run is under way; wait for it, or stop it")
	}
	ctx, stop := context.WithCancel(context.Background())
	j := &job{state: jobState{Running: true, result: before.result}, stop: stop}
	if set.latest == nil {
		set.latest = map[jobKey]*job{}
	}
	set.latest[key] = j
	set.running.Go(func() {
		defer stop()
		j.finish(work(ctx, j))
	})
	return nil
}

func (set *jobSet) get(key jobKey) *job {
	set.mutex.Lock()
	defer set.mutex.Unlock()
	return set.latest[key]
}

func (set *jobSet) stop(key jobKey) {
	if j := set.get(key); j != nil {
		j.stop()
	}
}

func (set *jobSet) close() {
	set.mutex.Lock()
	set.closed = true
	for _, j := range set.latest {
		j.stop()
	}
	set.mutex.Unlock()
	set.running.Wait()
}

// now takes nil for a job that has never run.
func (j *job) now() jobState {
	if j == nil {
		return jobState{}
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.state
}

func (j *job) tell(progress string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.state.Progress = progress
}

func (j *job) keep(result any) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.state.result = result
}

func (j *job) finish(err error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.state = jobState{Stopped: errors.Is(err, context.Canceled), result: j.state.result}
	if err != nil && !j.state.Stopped {
		j.state.Error = err.Error()
	}
}
