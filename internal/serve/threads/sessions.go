package threads

import (
	"sync"
	"time"

	"github.com/callflow/callflow/nodes"
)

const (
	sessionIdle     = time.Minute
	maxIdleSessions = 1000
)

// toolSessions keeps a thread's MCP sessions for a short while between its calls.
type toolSessions struct {
	box nodes.Toolbox

	mu       sync.Mutex
	byThread map[string]*toolSession
}

type toolSession struct {
	tools nodes.Tools
	users int
	idle  *time.Timer
}

// use returns a thread's tools, which stay open until release is called.
func (all *toolSessions) use(thread string) (tools nodes.Tools, release func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	session := all.byThread[thread]
	if session == nil {
		if all.byThread == nil {
			all.byThread = map[string]*toolSession{}
		}
		session = &toolSession{tools: all.box.Open(nil)}
		session.idle = time.AfterFunc(sessionIdle, func() {
			all.mu.Lock()
			defer all.mu.Unlock()
			all.closeIdle(thread, session)
		})
		all.byThread[thread] = session
	}
	session.users++
	return session.tools, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		session.users--
		session.idle.Reset(sessionIdle)
		if len(all.byThread) > maxIdleSessions {
			all.closeIdle(thread, session)
		}
	}
}

func (all *toolSessions) closeIdle(thread string, session *toolSession) {
	if session.users == 0 && all.byThread[thread] == session {
		session.idle.Stop()
		session.tools.Close()
		delete(all.byThread, thread)
	}
}

func (all *toolSessions) closeAll() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for thread, session := range all.byThread {
		all.closeIdle(thread, session)
	}
}
