package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/internal/verify/retell"
	"github.com/callflow/callflow/interpreter"
)

// The limits of an agent's logs from Retell.
const (
	MaxLogFile = 64 << 20
	maxLogs    = 20_000
	maxLogSize = 256 << 20
)

// A logSource is the logs that were handed in, by their ids. They are in memory only.
type logSource struct {
	agents *agents.Catalog
	agent  string

	mutex sync.Mutex
	logs  map[string]heldLog
}

type heldLog struct {
	*retell.Log
	added time.Time
	size  int
}

// add returns the ids of the calls that it took. A call that is there already is replaced, but not by a part of itself.
func (s *logSource) add(data []byte) (ids []string, err error) {
	file, err := retell.Read(data)
	if errors.Is(err, retell.ErrNotLog) {
		return nil, fmt.Errorf("%w, which has call_id and transcript_with_tool_calls", err)
	} else if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	logs := map[string]heldLog{}
	maps.Copy(logs, s.logs)
	for _, log := range file.Logs {
		id := cmp.Or(log.ID, "log_"+rand.Text())
		if old, known := logs[id]; !known || old.Interim || !log.Interim {
			logs[id] = heldLog{log, time.Now(), len(data) / len(file.Logs)}
			ids = append(ids, id)
		}
	}
	size := 0
	for _, log := range logs {
		size += log.size
	}
	if len(logs) > maxLogs || size > maxLogSize {
		return nil, fmt.Errorf("an agent holds up to %d logs, of %d MiB together; remove those that it has first", maxLogs, maxLogSize>>20)
	}
	s.logs = logs
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// held returns a map that is never changed.
func (s *logSource) held() map[string]heldLog {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.logs
}

func (s *logSource) clear() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.logs = nil
}

func (s *logSource) list(context.Context, time.Time) (found []listed, _ error) {
	for id := range s.held() {
		found = append(found, listed{id, id})
	}
	return found, nil
}

func (s *logSource) read(ctx context.Context, ids []string) (found []*Call, _ error) {
	logs, agent := s.held(), s.agents.Get(s.agent)
	for _, id := range ids {
		log, known := logs[id]
		if !known {
			continue
		}
		outline := log.Outline()
		call := &Call{Log: log.Log}
		call.Key, call.ID = id, id
		call.Caller = log.Options().Variables[callerVariable]
		call.Started = cmp.Or(outline.Started, log.added)
		call.Ended = outline.Ended
		call.Reason = cmp.Or(outline.Reason, Unfinished)
		call.Analysis = outline.Analysis
		call.Waits = outline.Waits
		call.Final = true
		call.follow(ctx, agent)
		found = append(found, call)
	}
	return found, ctx.Err()
}

// follow gives a log the record of its way through the agent's flow.
func (c *Call) follow(ctx context.Context, agent *agents.Agent) {
	if c.Log.Err != nil {
		c.Damage = c.Log.Err
		return
	}
	if agent == nil || agent.Flow == nil {
		c.Note = "A log from Retell does not hold its flow, and the agent's has errors."
		return
	}
	result, err := c.Log.Replay(ctx, agent.Flow)
	if err != nil {
		c.Damage = err
		return
	}
	if d := result.Divergence; d != nil {
		c.Note = fmt.Sprintf("The flow parts from this call %s: the call %s, and the flow %s.", d.Place(), d.Call, d.Flow)
	} else if result.Unjudged != "" {
		c.Note = "The log cannot be followed to its end: " + result.Unjudged + "."
	}
	if events := sharedPart(result); len(events) > 0 {
		c.Record = &record.Record{Flow: agent.Flow, Options: c.Log.Options(), Steps: []record.Step{{Events: events}}}
	}
}

// sharedPart drops what the flow did once it had left the call's path.
func sharedPart(result *retell.Result) []interpreter.Event {
	if result.Divergence == nil {
		return result.Events
	}
	var turns int
	var at string
	for i, event := range result.Events {
		switch event.Kind {
		case interpreter.EventUser, interpreter.EventKeypad:
			turns++
		case interpreter.EventEntered, interpreter.EventEnded:
			if turns > result.Divergence.Turn || turns == result.Divergence.Turn && at == result.Divergence.Node {
				return result.Events[:i]
			}
			at = event.Node
		default:
		}
	}
	return result.Events
}
