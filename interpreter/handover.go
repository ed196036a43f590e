package interpreter

import (
	"maps"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
)

// carried is what a session starts with from another agent, or from its pre-session
// tools. It is kept apart from the host's variables, which alone may form a URL's host.
type carried struct {
	earlier   []message
	collected map[string]variables.Value
	retired   []string
}

// HandOver returns the options with which another agent takes the call over, after an
// agent swap. They carry the variables and the conversation so far.
func (s *Session) HandOver(to *flow.Flow) Options {
	vars := &s.state.Vars
	options := Options{
		Variables: map[string]string{}, CallID: s.state.CallID, Metadata: s.state.Metadata, Chat: s.state.Chat, Retrieve: s.state.Retrieve,
		Secrets: slices.Concat(vars.Marked, s.flow.Declared.SecretNames),
		carried: &carried{collected: maps.Clone(vars.Collected), retired: vars.Retired},
	}
	for name, value := range s.flow.Declared.Defaults {
		if _, own := graph.Of(to).Declared.Defaults[name]; !own {
			options.Variables[name] = value
		}
	}
	maps.Copy(options.Variables, vars.Host)
	for name, value := range vars.Overrides {
		options.Variables[name] = value
		delete(options.carried.collected, name)
	}
	dialogue := s.dialogue()
	earlier := slices.Clone(dialogue[max(0, len(dialogue)-maxHistory):])
	for i := range earlier {
		earlier[i].ID = i - len(earlier) // the new session counts from 1, as a replay of its record will
	}
	options.carried.earlier = withinBytes(earlier, maxPromptBytes)
	return options
}

// dialogue returns the history, after that with any earlier agent.
func (s *Session) dialogue() []message {
	if len(s.state.Earlier) == 0 {
		return s.state.History
	}
	return slices.Concat(s.state.Earlier, s.state.History)
}

// withinBytes returns the latest messages that fit, and at least one.
func withinBytes(messages []message, limit int) []message {
	size := 0
	for first, m := range slices.Backward(messages) {
		size += m.size()
		if size > limit {
			return messages[min(first+1, len(messages)-1):]
		}
	}
	return messages
}

// startingVariables are all that a session starts with, as its record has them.
func (o Options) startingVariables() map[string]string {
	all := map[string]string{}
	maps.Copy(all, o.Variables)
	if o.carried != nil {
		for name, value := range o.carried.collected {
			all[name] = value.Text
		}
	}
	return all
}
