// Package voicetest plays a voice platform against real servers: it holds calls
// on either protocol, asks again when a server goes, and receives webhooks.
package voicetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"
)

type object = map[string]any

// A Call is one call of a platform.
type Call struct {
	// Server returns the URL for the next connection, or "" while there is none.
	Server         func() string
	Key, Agent, ID string
	// Socket picks Retell's protocol, and not OpenAI's.
	Socket bool
	// From makes it a phone call.
	From      string
	Variables map[string]string

	transcript []object
	conn       *websocket.Conn
	responseID int
}

// A Reply is what the agent said, and whether it hung up.
type Reply struct {
	Text  string
	Ended bool
}

// A RefusedError is an answer that asking again will not change.
type RefusedError string

func (e RefusedError) Error() string { return string(e) }

// Say takes a turn, or with no words asks for the greeting. It asks until a server has answered.
func (c *Call) Say(ctx context.Context, words string) (Reply, error) {
	if words != "" {
		c.transcript = append(c.transcript, object{"role": "user", "content": words})
	}
	for {
		reply, err := c.ask(ctx)
		if err == nil {
			c.transcript = append(c.transcript, object{"role": "assistant", "content": reply.Text})
			return reply, nil
		}
		if _, refused := errors.AsType[RefusedError](err); refused || ctx.Err() != nil {
			return reply, err
		}
		c.HangUp()
		time.Sleep(10 * time.Millisecond)
	}
}

// HangUp closes the socket, if there is one.
func (c *Call) HangUp() {
	if c.conn != nil {
		_ = c.conn.CloseNow()
		c.conn = nil
	}
}

func (c *Call) ask(ctx context.Context) (Reply, error) {
	if c.Socket {
		return c.askOnSocket(ctx)
	}
	body, err := json.Marshal(object{
		"model": c.Agent, "messages": append([]object{}, c.transcript...), "metadata": c.Variables,
		"call": object{"id": c.ID}, "customer": object{"number": c.From},
	})
	if err != nil {
		return Reply{}, err
	}
	status, answer, err := Fetch(ctx, http.MethodPost, c.Server()+"/v1/chat/completions", c.Key, string(body))
	switch {
	case err != nil:
		return Reply{}, err
	case status >= http.StatusInternalServerError:
		return Reply{}, fmt.Errorf("HTTP %d: %s", status, answer.Raw)
	case status != http.StatusOK:
		return Reply{}, RefusedError(answer.Get("error.code").Str)
	}
	return Reply{answer.Get("choices.0.message.content").Str, answer.Get("callflow.ended").Str != ""}, nil
}

func (c *Call) askOnSocket(ctx context.Context) (reply Reply, err error) {
	again := c.conn == nil && c.responseID > 0
	if c.conn == nil {
		err = c.dial(ctx)
	}
	wanted := 0
	if len(c.transcript) > 0 || again { // a greeting that was cut off is asked for like any reply
		wanted = c.responseID + 1
	}
	c.responseID++
	if err == nil && wanted > 0 {
		err = wsjson.Write(ctx, c.conn, object{"interaction_type": "response_required", "response_id": wanted, "transcript": c.transcript})
	}
	for complete := false; err == nil && !complete; {
		var data []byte
		_, data, err = c.conn.Read(ctx)
		if frame := gjson.ParseBytes(data); frame.Get("response_type").Str == "response" && frame.Get("response_id").Int() == int64(wanted) {
			reply.Text += frame.Get("content").Str
			complete, reply.Ended = frame.Get("content_complete").Bool(), frame.Get("end_call").Bool()
		}
	}
	return reply, err
}

func (c *Call) dial(ctx context.Context) (err error) {
	c.conn, _, err = websocket.Dial(ctx, c.Server()+"/llm-websocket/"+c.Key+"/"+c.Agent+"/"+c.ID, nil) //nolint:bodyclose // the socket owns it
	if err != nil {
		return err
	}
	details := object{"retell_llm_dynamic_variables": c.Variables, "from_number": c.From, "metadata": object{"ticket": 7}}
	return wsjson.Write(ctx, c.conn, object{"interaction_type": "call_details", "call": details})
}

// Fetch sends one request with a key, and reads its answer.
func Fetch(ctx context.Context, method, url, key, body string) (status int, answer gjson.Result, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader([]byte(body)))
	if err != nil {
		return 0, answer, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, answer, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	answer = gjson.ParseBytes(data)
	return response.StatusCode, answer, err
}
