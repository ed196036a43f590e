package threads

import (
	"sync"
	"time"

	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

const (
	sessionIdle     = time.Minute
	maxIdleSessions = 1000
)

// toolSessions keeps a thread's MCP sessions, and the model's early answers, for a short while
// between its jobs. A job that finds neither, as at another replica, only takes longer.
type toolSessions struct {
	box       nodes.Toolbox
	lookahead *interpreter.Lookahead

	mu       sync.Mutex
	byThread map[string]*toolSession
}

type toolSession struct {
	// tools is nil until the thread calls one.
	tools nodes.Tools
	asker *interpreter.Asker
	users int
	idle  *time.Timer
}

// use returns a thread's session, which stays open until release is called.
func (all *toolSessions) use(thread string) (session *toolSession, release func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	session = all.byThread[thread]
	if session == nil {
		if all.byThread == nil {
			all.byThread = map[string]*toolSession{}
		}
		session = &toolSession{asker: interpreter.NewAsker(all.lookahead)}
		session.idle = time.AfterFunc(sessionIdle, func() {
			all.mu.Lock()
			defer all.mu.Unlock()
			all.closeIdle(thread, session)
		})
		all.byThread[thread] = session
	}
	session.users++
	return session, func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		session.users--
		session.idle.Reset(sessionIdle)
		if len(all.byThread) > maxIdleSessions {
			all.closeIdle(thread, session)
		}
	}
}

// toolsOf opens the tools of a session that is in use, the first time.
func (all *toolSessions) toolsOf(session *toolSession) nodes.Tools {
	all.mu.Lock()
	defer all.mu.Unlock()
	if session.tools == nil {
		session.tools = all.box.Open(nil)
	}
	return session.tools
}

func (all *toolSessions) closeIdle(thread string, session *toolSession) {
	if session.users == 0 && all.byThread[thread] == session {
		session.idle.Stop()
		if session.tools != nil {
			session.tools.Close()
		}
		session.asker.Close()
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
