package mcpnode

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"
)

// warmPatience is the longest that a call waits on a warm-up before it starts a
// handshake of its own beside it.
const warmPatience = 2 * time.Second

// A server is one URL and set of headers, as one conversation sees it. It keeps
// at most one live session.
type server struct {
	conv   *conversation
	name   string
	url    *url.URL
	header map[string]string

	mu      sync.Mutex
	live    *session
	ready   chan struct{} // closed while live is set
	pending *handshake
}

// A handshake is one attempt to start a session, which any number of calls may wait for.
type handshake struct {
	warm bool
	done chan struct{}
	err  error // read after done
}

// use runs work on the session. It runs work a second time only if the server
// turned the first request away because it no longer knew the session.
func (s *server) use(ctx context.Context, work func(context.Context, *session) error) error {
	for first := true; ; first = false {
		sess, err := s.session(ctx)
		if err != nil {
			return err
		}
		err = work(ctx, sess)
		if !sessionExpired(err) {
			return err
		}
		s.forget(sess)
		if !first {
			return err
		}
		s.conv.client.log.Info("MCP session expired; starting another", "server", s.name)
	}
}

// forget drops a session without closing it, since closing would cut off the
// other calls on it, and an idle session holds no goroutine or connection.
func (s *server) forget(sess *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live == sess {
		s.live = nil
		s.ready = make(chan struct{})
	}
}

func (s *server) warm() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live == nil && s.pending == nil {
		s.begin(time.Now().Add(defaultTimeout), true)
	}
}

// session returns the live session, starting one if need be. ctx has a deadline.
func (s *server) session(ctx context.Context) (*session, error) {
	deadline, _ := ctx.Deadline()
	var stalled *handshake
	for ctx.Err() == nil {
		s.mu.Lock()
		if s.live == nil && (s.pending == nil || s.pending == stalled) {
			s.begin(deadline, false)
		}
		live := s.live
		ready := s.ready
		attempt := s.pending
		s.mu.Unlock()
		if live != nil {
			return live, nil
		}

		var impatient <-chan time.Time
		if attempt.warm {
			impatient = time.After(min(warmPatience, time.Until(deadline)/2))
		}
		select {
		case <-ready:
		case <-ctx.Done():
		case <-impatient:
			stalled = attempt
		case <-attempt.done:
			if attempt.err != nil && !attempt.warm && !errors.Is(attempt.err, errOutOfTime) {
				return nil, attempt.err
			}
			if !time.Now().Before(deadline) {
				<-ctx.Done()
			}
		}
	}
	return nil, ctx.Err()
}

// errOutOfTime ends a handshake whose starter has run out of time. The other
// calls that wait for it may have more.
var errOutOfTime = errors.New("timed out")

// begin starts a handshake. The caller holds mu.
func (s *server) begin(deadline time.Time, warm bool) {
	attempt := &handshake{warm: warm, done: make(chan struct{})}
	s.pending = attempt
	s.conv.busy.Go(func() {
		ctx, cancel := context.WithDeadline(s.conv.ctx, deadline)
		defer cancel()
		sess, err := connect(ctx, s)
		if err != nil && !time.Now().Before(deadline) {
			err = errOutOfTime
		}
		if err != nil && warm && s.conv.ctx.Err() == nil {
			s.conv.client.log.Warn("MCP warm-up failed", "server", s.name, "error", s.explain(err, nil))
		}
		if kept := s.finishHandshake(attempt, sess, err); !kept && sess != nil {
			sess.close()
		}
	})
}

// finishHandshake records how a handshake went, and reports whether its session is now the live one.
func (s *server) finishHandshake(attempt *handshake, sess *session, err error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer close(attempt.done)
	if s.pending == attempt {
		s.pending = nil
	}
	if s.live != nil {
		return false
	}
	attempt.err = err
	if err != nil {
		return false
	}
	s.live = sess
	close(s.ready)
	return true
}
