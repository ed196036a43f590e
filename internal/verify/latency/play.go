package latency

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A Setting is one way to ask the model.
type Setting struct {
	// OneAtATime asks each question as the session puts it.
	OneAtATime bool
	Lookahead  *interpreter.Lookahead
	// Delay is how long the model takes over each request. Tools take no time.
	Delay time.Duration
}

// A Measure is what one turn cost. A turn in which the agent says nothing is counted to its end.
type Measure struct {
	// Wait is the time to the agent's first word, and Events are those up to it.
	Wait   time.Duration
	Events []interpreter.Event
	// Requests are all that the model got; the first Waited of them came before that word.
	Requests []*nodes.ModelRequest
	Waited   int
}

// A slowModel notes each request, and takes its time.
type slowModel struct {
	script
	delay    time.Duration
	mu       sync.Mutex
	requests []*nodes.ModelRequest
}

func (m *slowModel) Complete(ctx context.Context, request *nodes.ModelRequest, onText func(string)) (nodes.ModelReply, error) {
	m.mu.Lock()
	m.requests = append(m.requests, request)
	m.mu.Unlock()
	select {
	case <-time.After(m.delay):
		return m.script.Complete(ctx, request, onText)
	case <-ctx.Done():
		return nodes.ModelReply{}, ctx.Err()
	}
}

func (m *slowModel) count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.requests)
}

var errOtherRoute = errors.New("the turn took another route than its scenario")

// Play measures the turn. It is an error if the turn goes otherwise than it did one question at a time.
func (t *Turn) Play(ctx context.Context, setting Setting) (Measure, error) {
	session, asker := t.before.Clone(), interpreter.NewAsker(setting.Lookahead)
	model := &slowModel{script: t.script, delay: setting.Delay}
	var measure Measure
	var course string
	results, asked := t.results, 0
	began, spoke := time.Now(), false
	driver := drive.Driver{Session: session}
	driver.Observe = func(_ interpreter.Input, out interpreter.Output) {
		_, places := trace(out.Events)
		course += places
		if spoke {
			return
		}
		measure.Wait, measure.Waited = time.Since(began), model.count()
		word := slices.IndexFunc(out.Events, func(event interpreter.Event) bool { return event.Kind == interpreter.EventAgent })
		spoke = word >= 0
		if spoke {
			out.Events = out.Events[:word+1]
		}
		measure.Events = append(measure.Events, out.Events...)
	}
	driver.Answer = func(ctx context.Context, effect interpreter.Effect) (answer interpreter.Input, err error) {
		if effect.Request == nil && len(results) == 0 {
			return answer, drive.ErrLater
		}
		if effect.Request == nil {
			answer.Result, results = results[0], results[1:]
			return answer, nil
		}
		ctx = context.WithValue(ctx, position{}, asked)
		asked++
		if setting.OneAtATime {
			answer.Reply, err = model.Complete(ctx, effect.Request, nil)
		} else {
			answer.Reply, err = asker.Ask(ctx, model, session, effect.Request, nil)
		}
		return answer, err
	}
	_, err := driver.Step(t.input)
	if err == nil {
		err = driver.Run(ctx)
	}
	asker.Close()
	measure.Requests = model.requests
	if err == nil && course != t.course {
		err = errOtherRoute
	}
	return measure, err
}
