package calltest

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/callflow/callflow/internal/testkit"
)

const (
	bytesPerSecond = 2 * 16000
	chunkTime      = 20 * time.Millisecond
	chunkBytes     = bytesPerSecond / 50
)

// A caller does what the page does: it streams a microphone in real time, and gets sound and events.
type caller struct {
	t      *testing.T
	stack  *stack
	socket *websocket.Conn
	mouth  chan []byte
	// heard has each sentence that was played to its end.
	heard []string
	// sound is what has been played since the last of them.
	sound []byte
}

type event struct {
	Type string
	Data struct{ Text, Destination, Error string }
}

func (s *stack) connect(t *testing.T, agent, origin string) (*websocket.Conn, error) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}
	socket, _, err := websocket.Dial(t.Context(), "ws://"+s.page+"/call?agent="+agent, options) //nolint:bodyclose // Dial closes it
	return socket, err
}

func (s *stack) dial(t *testing.T, agent string) *caller {
	s.forgetRecords(t)
	socket, err := s.connect(t, agent, "http://"+s.page)
	testkit.Must(t, err)
	socket.SetReadLimit(1 << 20)
	t.Cleanup(func() { _ = socket.CloseNow() })
	c := &caller{t: t, stack: s, socket: socket, mouth: make(chan []byte, 1)}
	go c.streamMicrophone(t.Context())
	return c
}

func (c *caller) streamMicrophone(ctx context.Context) {
	var speech []byte
	for range time.Tick(chunkTime) {
		if len(speech) == 0 && len(c.mouth) > 0 {
			speech = <-c.mouth
		}
		chunk := make([]byte, chunkBytes)
		speech = speech[copy(chunk, speech):]
		err := c.socket.Write(ctx, websocket.MessageBinary, chunk)
		if err != nil {
			return
		}
	}
}

// say starts to speak, and returns at once.
func (c *caller) say(phrase string) { c.mouth <- c.stack.speech[phrase] }

func (c *caller) send(message map[string]any) {
	testkit.Must(c.t, wsjson.Write(c.t.Context(), c.socket, message))
}

func (c *caller) press(key string) { c.send(map[string]any{"type": "key", "key": key}) }

func (c *caller) answerTransfer(answered bool) {
	c.send(map[string]any{"type": "answer", "answered": answered})
}

// until reads up to the first event that is wanted. Sound is an event of type
// "sound", and the agent's closing of the socket one of type "closed".
func (c *caller) until(what string, wanted func(event) bool) event {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	for {
		var e event
		kind, data, err := c.socket.Read(ctx)
		switch {
		case websocket.CloseStatus(err) == websocket.StatusNormalClosure:
			e.Type = "closed"
		case err != nil:
			c.t.Fatalf("waiting for %s: %v", what, err)
		case kind == websocket.MessageBinary:
			e.Type = "sound"
			c.sound = append(c.sound, data...)
		default:
			testkit.Must(c.t, json.Unmarshal(data, &e))
		}
		c.note(e)
		if wanted(e) {
			return e
		}
		if e.Type == "closed" || e.Type == "error" {
			c.t.Fatalf("waiting for %s, got %+v", what, e)
		}
	}
}

func (c *caller) note(e event) {
	switch e.Type {
	case "bot-tts-text":
		c.heard = append(c.heard, strings.TrimSpace(e.Data.Text))
		c.sound = nil
		c.t.Log("agent:", e.Data.Text)
	case "user-transcription":
		c.t.Log("caller:", e.Data.Text)
	}
}

func (c *caller) await(kind string) event {
	c.t.Helper()
	return c.until(kind, func(e event) bool { return e.Type == kind })
}

// hear waits until a sentence with these words has been played to its end.
func (c *caller) hear(words string) {
	c.t.Helper()
	c.until(words, func(e event) bool { return e.Type == "bot-tts-text" && strings.Contains(e.Data.Text, words) })
}

// talkOver speaks once the next sentence is under way, and checks that the agent falls silent within it.
func (c *caller) talkOver(phrase string) {
	c.t.Helper()
	sentences := len(c.heard)
	c.until("the next sentence", func(event) bool { return len(c.sound) > bytesPerSecond/4 })
	c.say(phrase)
	c.await("bot-interrupted")
	c.await("bot-stopped-speaking")
	played := len(c.sound)
	c.await("user-transcription")
	if len(c.heard) > sentences || len(c.sound) > played {
		c.t.Errorf("the agent went on: %q, and %d bytes of sound", c.heard[sentences:], len(c.sound)-played)
	}
}
