package main

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A way puts one item to a model. It returns the intent that was chosen, or "" for none.
type way struct {
	name        string
	chooseFirst bool
	choose      func(ctx context.Context, model nodes.Model, asked item) (string, error)
}

var ways = []way{{"default", false, throughFlow}, {"choose-first", true, throughFlow}, {"plain", false, byLabel}}

const menuNode = "(menu)"

func inWords(name string) string { return strings.ReplaceAll(name, "_", " ") }

// flowOf tells the model no more of an intent than its name, as the plain prompt does.
func flowOf(d *domain) (*flow.Flow, error) {
	type object = map[string]any
	menu := object{"id": menuNode, "say": "How can I help?"}
	all := []object{menu}
	var edges []object
	for _, intent := range d.intents {
		edges = append(edges, object{"prompt": "The caller's request is about: " + inWords(intent), "to": intent})
		all = append(all, object{"id": intent, "say": "Right."})
	}
	menu["edges"] = edges
	source, err := json.Marshal(object{"start_node_id": menuNode, "model_temperature": 0, "nodes": all})
	if err != nil {
		return nil, err
	}
	return flow.Parse(d.name+".json", source)
}

// throughFlow plays the turn on a real session, corrections included, and sees where it ends.
func throughFlow(ctx context.Context, model nodes.Model, asked item) (string, error) {
	f, err := flowOf(asked.node)
	if err != nil {
		return "", err
	}
	session, err := interpreter.NewSession(f, interpreter.Options{})
	if err != nil {
		return "", err
	}
	var failure error
	driver := drive.Driver{Session: session}
	driver.Answer = func(ctx context.Context, effect interpreter.Effect) (interpreter.Input, error) {
		answer := driver.Ask(ctx, model, effect.Request)
		if answer.Failure != "" {
			failure = errors.New(answer.Failure)
		}
		return answer, nil
	}
	for _, in := range []interpreter.Input{{Kind: interpreter.InputStart}, {Kind: interpreter.InputUser, Text: asked.utterance}} {
		if err := driver.Play(ctx, in); err != nil {
			return "", err
		}
	}
	if at := session.Node(); at != menuNode {
		return at, nil
	}
	return "", failure
}

func byLabel(ctx context.Context, model nodes.Model, asked item) (string, error) {
	instruction := "Classify the user's request. The labels are:\n" + strings.Join(asked.node.intents, "\n") +
		"\nnone\n\nAnswer with one label and nothing else. Answer none if no other label fits."
	reply, err := model.Complete(ctx, &nodes.ModelRequest{
		Purpose: nodes.PurposeReply, Temperature: new(0.0),
		Messages: []nodes.Message{{Role: "system", Content: instruction}, {Role: "user", Content: "Request: " + asked.utterance + "\nLabel:"}},
	}, nil)
	return labelIn(reply.Text, asked.node.intents), err
}

var notAWord = regexp.MustCompile(`[^\pL\pN]+`)

// labelIn reads an answer kindly: the first label in it counts, and of two that start together the longer.
func labelIn(answer string, intents []string) (label string) {
	spaced := func(text string) string { return notAWord.ReplaceAllString(" "+strings.ToLower(text)+" ", " ") }
	answer = spaced(answer)
	first := strings.Index(answer+" none ", " none ")
	for _, intent := range intents {
		at := strings.Index(answer, spaced(intent))
		if at >= 0 && (at < first || at == first && len(intent) > len(label)) {
			first, label = at, intent
		}
	}
	return label
}
