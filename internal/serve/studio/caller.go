package studio

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/interpreter"
)

// idleSilence is the silence that is played where the flow waits for none.
const idleSilence = 10 * time.Second

// A callerQuestion says what the caller can do here, beside speaking, pressing keys and staying silent.
type callerQuestion struct {
	// Playing says that the call goes on once the agent's line has been heard.
	Playing   bool `json:"playing"`
	OnSilence bool `json:"onSilence"`
	Voicemail bool `json:"voicemail"`
	// Collect is set where keys go into a variable.
	Collect *keysWanted `json:"collect,omitempty"`
}

type keysWanted struct {
	Into   string `json:"into"`
	Digits int    `json:"digits"`
	EndKey string `json:"endKey"`
	Secret bool   `json:"secret"`
}

func (c *testCall) node() *graph.Node { return graph.Of(c.agent.Flow).ByID[c.driver.Session.Node()] }

func (c *testCall) callerQuestion() *callerQuestion {
	node := c.node()
	question := &callerQuestion{
		Playing:   node.WaitUntilHeard,
		OnSilence: node.OnSilence != nil && !node.WaitUntilHeard,
		Voicemail: node.OnVoicemail != nil || graph.Of(c.agent.Flow).Voicemail != nil,
	}
	if keys := node.Collect; keys != nil {
		question.Collect = &keysWanted{keys.Into, keys.DigitLimit, keys.Terminator, keys.Secret}
	}
	return question
}

// silence lasts until the session has something to do about it.
func (c *testCall) silence() interpreter.Input {
	return interpreter.Input{Kind: interpreter.InputSilence, Duration: cmp.Or(c.driver.Session.Patience(), idleSilence)}
}

// cutIn stops the agent halfway through its last line, and then gives the caller's turn.
func (c *testCall) cutIn(turn interpreter.Input) error {
	before := c.moves
	if err := c.play(interpreter.Input{Kind: interpreter.InputInterrupted, Text: halfHeard(c.trace.Steps)}, 0, true); err != nil {
		return err
	}
	refusal := c.play(turn, 0, false)
	if refusal != nil {
		return cmp.Or(c.replay(before), refusal)
	}
	return nil
}

// halfHeard returns what the agent has said since the caller last did anything, less half of its last line.
func halfHeard(steps []step) string {
	var lines []string
	for _, each := range steps {
		switch each.Kind {
		case interpreter.EventAgent:
			lines = append(lines, each.Text)
		case interpreter.EventUser, interpreter.EventKeypad, interpreter.EventAmended, interpreter.EventSilence, interpreter.EventInterrupted:
			lines = nil
		default:
		}
	}
	if len(lines) == 0 {
		return ""
	}
	last := len(lines) - 1
	words := strings.Fields(lines[last])
	return strings.Join(slices.Concat(lines[:last], words[:(len(words)+1)/2]), " ")
}
