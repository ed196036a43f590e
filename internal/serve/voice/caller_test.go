package voice_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type object = map[string]any

// An answer is one reply, as far as it has come. The rig's lock guards it.
type answer struct {
	text string
	// action is what the reply asks of the line, such as "end" or "transfer +1…".
	action string
	done   bool
	// callID is the id of the last tool call, and lastFrame the text that came with the action.
	callID, lastFrame string
}

func (a answer) String() string {
	if a.action != "" {
		a.text += "<" + a.action + ">"
	}
	if !a.done {
		a.text += "…"
	}
	return a.text
}

// A platform is one call of a stand-in for a voice platform.
type platform interface {
	// ask sends the transcript, and drops the reply before.
	ask(transcript []object) *answer
	// drop cuts the connection; the next ask makes a new one.
	drop()
}

// A caller keeps the transcript, as a platform does.
type caller struct {
	*rig
	platform
	transcript []object
	latest     *answer
}

var protocols = []string{"retell", "openai with a call id", "openai without one"}

// call starts a call, and asks for its greeting.
func (r *rig) call(protocol, id string) *caller {
	c := &caller{rig: r}
	switch protocol {
	case protocols[0]:
		socket := &retell{rig: r, path: apiKey + "/agent/" + id}
		c.platform = socket
		c.latest = socket.greeting(object{})
		return c
	case protocols[1]:
		c.platform = &chat{rig: r, extra: object{"call": object{"id": id}}}
	default:
		c.platform = &chat{rig: r, extra: object{"user": id}}
	}
	return c.resend()
}

func (c *caller) add(role, text string) *caller {
	if text != "" {
		c.transcript = append(c.transcript, object{"role": role, "content": text})
	}
	return c
}

func (c *caller) resend() *caller {
	c.latest = c.ask(c.transcript)
	c.pass(0)
	return c
}

func (c *caller) sofar() (a answer) {
	c.locked(func() { a = *c.latest })
	return a
}

// say takes a turn after hearing all of the reply so far.
func (c *caller) say(words string) *caller { return c.cutIn(c.sofar().text, words) }

func (c *caller) cutIn(heard, words string) *caller {
	return c.add("agent", heard).add("user", words).resend()
}

// toolGave hears all of the reply, and answers its tool call.
func (c *caller) toolGave(result string) *caller {
	return c.add("agent", c.sofar().text).addResult(result).resend()
}

func (c *caller) addResult(result string) *caller {
	c.transcript = append(c.transcript, object{"role": "tool", "tool_call_id": c.sofar().callID, "content": result})
	return c
}

// reword changes the last turn, of whose reply nothing was heard.
func (c *caller) reword(words string) *caller {
	c.transcript = c.transcript[:len(c.transcript)-1]
	return c.cutIn("", words)
}

// now checks the reply so far, and want all of it.
func (c *caller) now(want string) *caller {
	c.Helper()
	if c.sofar().String() != want {
		c.Fatalf("after %v the reply is %q, want %q", c.transcript, c.sofar(), want)
	}
	return c
}

func (c *caller) want(want string) *caller {
	c.Helper()
	c.pass(time.Second)
	return c.now(want)
}

type retell struct {
	*rig
	path    string
	conn    *websocket.Conn
	id      int
	answers map[int]*answer
	// others are the frames that are no response.
	others []string
}

func (s *retell) dial() {
	conn, _, err := websocket.Dial(s.Context(), "ws://callflow.test/llm-websocket/"+s.path, &websocket.DialOptions{HTTPClient: s.client}) //nolint:bodyclose // the socket owns it
	s.must(err)
	s.conn = conn
	go func() {
		for {
			_, data, err := conn.Read(context.Background())
			if err != nil {
				return
			}
			s.locked(func() { s.read(data) })
		}
	}()
}

func (s *retell) read(data []byte) {
	var f struct {
		Type     string `json:"response_type"`
		ID       int    `json:"response_id"`
		Content  string `json:"content"`
		Complete bool   `json:"content_complete"`
		End      bool   `json:"end_call"`
		Transfer string `json:"transfer_number"`
		Digits   string `json:"digit_to_press"`
	}
	if json.Unmarshal(data, &f) != nil || f.Type != "response" {
		s.others = append(s.others, string(data))
		return
	}
	a := s.answers[f.ID]
	if a == nil || a.done {
		s.Errorf("a response that nothing waits for: %s", data)
		return
	}
	a.text, a.done = a.text+f.Content, f.Complete
	a.lastFrame = f.Content
	switch {
	case f.End:
		a.action = "end"
	case f.Transfer != "":
		a.action = "transfer " + f.Transfer
	case f.Digits != "":
		a.action = "press " + f.Digits
	}
}

func (s *retell) send(frame object) {
	if s.conn == nil {
		s.dial()
	}
	s.must(wsjson.Write(s.Context(), s.conn, frame))
	s.pass(0)
}

func (s *retell) greeting(details object) *answer {
	s.answers = map[int]*answer{0: {}}
	s.dial()
	if details != nil {
		s.send(object{"interaction_type": "call_details", "call": details})
	}
	return s.answers[0]
}

func (s *retell) ask(transcript []object) *answer { return s.request("response_required", transcript) }

func (s *retell) request(kind string, transcript []object) *answer {
	a := &answer{}
	s.id++
	s.locked(func() { s.answers[s.id] = a })
	s.send(object{"interaction_type": kind, "response_id": s.id, "transcript": transcript})
	return a
}

func (s *retell) drop() {
	if s.conn != nil {
		_ = s.conn.CloseNow()
	}
	s.conn = nil
	s.pass(0)
}

type chat struct {
	*rig
	extra     object
	userAgent string
	cancel    context.CancelFunc
}

func (c *chat) drop() {
	if c.cancel != nil {
		c.cancel()
	}
}

func (c *chat) ask(transcript []object) *answer {
	messages := []object{{"role": "system", "content": "You are helpful."}}
	for _, m := range transcript {
		m = maps.Clone(m)
		if m["role"] == "agent" {
			m["role"] = "assistant"
		}
		messages = append(messages, m)
	}
	body := object{"model": "agent", "stream": true, "messages": messages, "tools": []object{
		{"function": object{"name": "endCall"}}, {"function": object{"name": "transferCall"}}, {"function": object{"name": "dtmf"}},
	}}
	maps.Copy(body, c.extra)
	data, err := json.Marshal(body)
	c.must(err)
	c.drop()
	ctx, cancel := context.WithCancel(c.Context())
	c.cancel = cancel
	request := newRequest(ctx, "POST /v1/chat/completions", apiKey, bytes.NewReader(data))
	request.Header.Set("User-Agent", c.userAgent)
	response, err := c.client.Do(request) //nolint:bodyclose // closed below
	c.must(err)
	a := &answer{}
	if response.StatusCode != http.StatusOK {
		a.action, a.done = response.Status, true
	}
	go func() {
		defer response.Body.Close()
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			c.locked(func() { a.readChunk(strings.TrimPrefix(lines.Text(), "data: ")) })
		}
	}()
	return a
}

func (a *answer) readChunk(data string) {
	a.done = a.done || data == "[DONE]"
	var chunk struct {
		Choices []struct {
			Delta struct {
				Content string
				Calls   []struct {
					ID       string
					Function struct{ Name, Arguments string }
				} `json:"tool_calls"`
			}
		}
	}
	if json.Unmarshal([]byte(data), &chunk) != nil || len(chunk.Choices) == 0 {
		return
	}
	a.text += chunk.Choices[0].Delta.Content
	for _, call := range chunk.Choices[0].Delta.Calls {
		var arguments struct{ Destination, Keys string }
		_ = json.Unmarshal([]byte(call.Function.Arguments), &arguments)
		a.callID = call.ID
		a.action = map[string]string{
			"endCall": "end", "transferCall": "transfer " + arguments.Destination, "dtmf": "press " + arguments.Keys, "confirm_turn": "confirm",
		}[call.Function.Name]
	}
}

func newRequest(ctx context.Context, route, key string, body io.Reader) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequestWithContext(ctx, method, "http://callflow.test"+path, body)
	request.Header.Set("Authorization", "Bearer "+key)
	return request
}

// fetch returns the status and the body of a plain request.
func (r *rig) fetch(route, key, body string, header ...string) string {
	request := newRequest(r.Context(), route, key, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := r.client.Do(request)
	r.must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	r.must(err)
	return response.Status + " " + string(data)
}

func (r *rig) wantIn(got string, wanted ...string) {
	for _, want := range wanted {
		r.Helper()
		if !strings.Contains(got, want) {
			r.Errorf("%s is not in:\n%.2000s", want, got)
		}
	}
}
