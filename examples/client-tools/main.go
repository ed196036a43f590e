// Command client-tools is a small app that lets its user navigate through chat.
// It declares one client tool, and checks each route before it opens it.
//
//	CALLFLOW_API_KEY=sk_… go run ./examples/client-tools "Navigate to my profile."
package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

// screens are the app's routes, and whether each is for administrators only.
var screens = map[string]bool{"/profile": false, "/settings": false, "/admin": true}

const navigateTool = `{
	"name": "navigate_to",
	"serverId": "client",
	"description": "Navigate the app to a given screen",
	"parametersJsonSchema": {
		"type": "object",
		"properties": {"screen": {"type": "string", "description": "Screen identifier, such as /profile or /settings"}},
		"required": ["screen"]
	}
}`

type object = map[string]any

type app struct {
	server, key, user string
	admin             bool
	out               io.Writer
}

func main() {
	a := app{key: os.Getenv("CALLFLOW_API_KEY"), out: os.Stdout}
	flag.StringVar(&a.server, "server", "http://127.0.0.1:8080", "the address of callflow serve")
	flag.StringVar(&a.user, "user", "user_123", "the signed-in user")
	flag.BoolVar(&a.admin, "admin", false, "the user is an administrator")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: client-tools [flags] MESSAGE...")
		os.Exit(2)
	}
	if err := a.chat(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type toolCall struct {
	ID, Name      string
	ArgumentsJSON struct{ Screen string }
}

type reply struct {
	Thread             struct{ ThreadID string }
	Status             string
	ClientToolCursor   int
	PendingClientTools []toolCall
	Messages           []struct{ Content []struct{ Content string } }
	Error              struct{ Message string }
}

func (a app) chat(messages []string) error {
	created, err := a.post("create-thread", object{
		"defaultGenerationConfig": object{"clientTools": []json.RawMessage{[]byte(navigateTool)}}, "idempotencyKey": rand.Text(),
	})
	for _, text := range messages {
		if err == nil {
			err = a.turn(created.Thread.ThreadID, text)
		}
	}
	return err
}

// turn sends one message, and answers tool calls until its run has ended.
func (a app) turn(thread, text string) error {
	route := "send-message-sync"
	request := object{
		"conversationKey": thread, "idempotencyKey": rand.Text(),
		"userMessage": object{"role": "ROLE_USER", "content": []object{{"type": "CONTENT_PART_TYPE_TEXT", "content": text}}},
	}
	for {
		run, err := a.post(route, request)
		if err != nil {
			return err
		}
		if run.Status == "AGENT_STATUS_RUNNING" || run.Status == "AGENT_STATUS_QUEUED" {
			continue // the wait ran out; the same request only waits again
		}
		for _, message := range run.Messages {
			fmt.Fprintln(a.out, "assistant:", message.Content[0].Content)
		}
		if run.Status == "AGENT_STATUS_COMPLETED" {
			return nil
		} else if run.Status != "AGENT_STATUS_AWAITING_CLIENT_TOOLS" {
			return fmt.Errorf("the run stopped with %s %s", run.Status, run.Error.Message)
		}
		var results []object
		for _, call := range run.PendingClientTools {
			result := object{"toolCallId": call.ID, "toolName": call.Name}
			if err := a.navigate(call); err != nil {
				result["error"] = err.Error()
			} else {
				result["resultJson"] = object{"navigated_to": call.ArgumentsJSON.Screen}
			}
			results = append(results, result)
		}
		route = "submit-client-tool-results-sync"
		request = object{"conversationKey": thread, "clientToolCursor": run.ClientToolCursor, "results": results}
	}
}

// navigate trusts nothing in the call: a model wrote it.
func (a app) navigate(call toolCall) error {
	screen := call.ArgumentsJSON.Screen
	switch adminOnly, exists := screens[screen]; {
	case call.Name != "navigate_to":
		return errors.New("the app has no such tool")
	case !exists:
		return errors.New("the app has no such screen")
	case adminOnly && !a.admin:
		return errors.New("this user may not open that screen")
	}
	_, err := fmt.Fprintln(a.out, "app: opened", screen)
	return err
}

// post sends a request again if the connection drops. That is safe for all of this
// app's: each has an idempotency key, or is a result, which counts only once.
func (a app) post(route string, request object) (answer reply, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	var status int
	for attempt := range 4 {
		time.Sleep(time.Duration(attempt) * 200 * time.Millisecond)
		status, err = a.send(route, body, &answer)
		if err == nil {
			break
		}
	}
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("%s: %s", route, answer.Error.Message)
	}
	return answer, err
}

func (a app) send(route string, body []byte, answer *reply) (status int, err error) {
	request, err := http.NewRequest(http.MethodPost, a.server+"/api/v1/llm/"+route, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-API-Key", a.key)
	request.Header.Set("X-On-Behalf-Of", a.user)
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return response.StatusCode, json.NewDecoder(response.Body).Decode(answer)
}
