package storetest

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// A Relay stands between a server and PostgreSQL, as a network that can fail.
type Relay struct {
	// Address is the database's, through the relay.
	Address string
	// frozen is held while no byte may pass.
	frozen sync.RWMutex
	lose   atomic.Pointer[[]byte]

	mu    sync.Mutex
	down  bool
	conns map[net.Conn]bool
}

// NewRelay returns one that lasts as long as the test.
func NewRelay(t *testing.T, address string) *Relay {
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r, database := &Relay{conns: map[net.Conn]bool{}}, target.Host
	target.Host = listener.Addr().String()
	r.Address = target.String()
	t.Cleanup(func() {
		_ = listener.Close()
		r.SetDown(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.join(client, database)
		}
	}()
	return r
}

// SetDown cuts every connection and refuses new ones, or lets them in again.
func (r *Relay) SetDown(down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down = down
	for conn := range r.conns {
		_ = conn.Close()
	}
	clear(r.conns)
}

// Freeze holds all bytes back, with the connections open, until thaw is called.
func (r *Relay) Freeze() (thaw func()) {
	r.frozen.Lock()
	return sync.OnceFunc(r.frozen.Unlock)
}

// LoseReply swallows the next reply that holds the text, and all else on its connection.
func (r *Relay) LoseReply(text string) { r.lose.Store(new([]byte(text))) }

// Lost reports whether that has happened.
func (r *Relay) Lost() bool { return r.lose.Load() == nil }

func (r *Relay) join(client net.Conn, database string) {
	defer client.Close()
	server, err := net.Dial("tcp", database)
	if err != nil {
		return
	}
	defer server.Close()
	r.mu.Lock()
	down := r.down
	r.conns[client], r.conns[server] = true, true
	r.mu.Unlock()
	if !down {
		go r.pass(client, server, true)
		r.pass(server, client, false)
	}
}

func (r *Relay) pass(to, from net.Conn, replies bool) {
	defer to.Close()
	buffer, swallowing := make([]byte, 64<<10), false
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		r.frozen.RLock()
		lose := r.lose.Load()
		r.frozen.RUnlock()
		swallowing = swallowing || replies && lose != nil && bytes.Contains(buffer[:n], *lose) && r.lose.CompareAndSwap(lose, nil)
		if swallowing {
			continue
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
