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
	"github.com/callflow/callflow/internal/verify/retell"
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

// AddLogs takes a file of Retell's, whole or not at all, and returns how many calls it took.
func (x *Index) AddLogs(data []byte) (int, error) {
	ids, err := x.logs.add(data)
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for _, id := range ids {
		delete(x.logShelf().digests, id)
	}
	x.swept = time.Time{}
	return len(ids), err
}

// RemoveLogs forgets all logs from Retell.
func (x *Index) RemoveLogs() {
	x.logs.clear()
	x.Outdate()
}

func (x *Index) logShelf() *shelf { return x.shelves[len(x.shelves)-1] }

// followFlow has the logs read again once the flow has changed, since it may now take more of their way.
func (x *Index) followFlow() {
	agent := x.logs.agents.Get(x.logs.agent)
	if agent == nil || agent.Version == x.version {
		return
	}
	x.version = agent.Version
	if s := x.logShelf(); len(s.digests) > 0 {
		clear(s.digests)
		s.unread = nil
		x.swept = time.Time{}
	}
}
