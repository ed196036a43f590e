package studio

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

type savedCall struct {
	File string `json:"file"`
	// Differs is a diff from the call to the golden, which has a stand-in for each secret.
	Differs string `json:"differs,omitempty"`
}

func (s *studio) saveScenario(w http.ResponseWriter, r *http.Request, c *testCall) (any, error) {
	var request struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		// Replace puts the call in the place of the scenario that it was opened from.
		Replace bool `json:"replace"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	agent := s.Agents.Get(c.agent.ID)
	if agent == nil || agent.Broken {
		return nil, refused("the flow has errors, or is gone; the call can be saved once it runs again")
	}
	script, differs, err := c.script(r.Context(), agent.Flow)
	if err != nil {
		return nil, err
	}
	script.Description = strings.TrimSpace(request.Description)
	file := c.origin
	if request.Replace {
		err = s.replaceScript(r.Context(), agent, file, script)
	} else {
		file, err = s.writeScenario(r.Context(), agent, scenarioName{request.Name, agent.ID + "-" + c.node().Name}, script)
	}
	if err != nil {
		return nil, err
	}
	c.saved = file
	s.show(c)
	return savedCall{file, differs}, nil
}

// script writes the call down, and makes sure that the flow as it is now would hold it again.
func (c *testCall) script(ctx context.Context, now *flow.Flow) (script *scenario.Scenario, differs string, err error) {
	held := c.agent.Flow
	script, err = scenario.FromInputs(held, c.options, c.inputs())
	if err != nil {
		return nil, "", refused("%v", err)
	}
	events := c.events()
	again := scenario.Play(ctx, held, script, scenario.Options{})
	if len(again.Failures) > 0 {
		return nil, "", refused("no scenario can hold this call: %s", again.Failures[0].Message)
	}
	if !slices.Equal(analysis.Milestones(again.Events), analysis.Milestones(events)) {
		return nil, "", refused("no scenario can hold this call: with stand-ins for its secrets, it takes another path")
	}
	transcript := golden.Render(held, again.Events)
	today := scenario.Play(ctx, now, script, scenario.Options{})
	if diff, _ := golden.Compare(transcript, golden.Render(now, today.Events)); diff != "" || today.Err() != nil { // both are of this format
		return nil, "", refused("the flow has changed since this call began, and the call would now go differently; hold a new one")
	}
	call := c.driver.Session.Redact(string(golden.Render(held, events)))
	diff := golden.Diff([]byte(call), []byte(again.Session.Redact(string(transcript))))
	return script, withoutHeading(diff), nil
}

func (c *testCall) events() []interpreter.Event {
	events := make([]interpreter.Event, len(c.trace.Steps))
	for i, each := range c.trace.Steps {
		events[i] = each.Event
	}
	return events
}

// replaceScript gives a scenario another call. It keeps what the author has said and demanded of it.
func (s *studio) replaceScript(ctx context.Context, agent *agents.Agent, file string, script *scenario.Scenario) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	path, err := s.scenarioAt(agent, file)
	if err != nil {
		return err
	}
	old, err := scenario.Load(path)
	if err != nil {
		return refused("%s", s.shownText(err.Error()))
	}
	script.Flow = old.Flow
	script.Description = cmp.Or(script.Description, old.Description)
	script.Expect.Claims = old.Expect.Claims
	text := script.YAML()
	written, err := scenario.Parse(path, text)
	if err != nil {
		return refused("only a scenario in YAML can be replaced; save the call under a new name")
	}
	played := scenario.Play(ctx, agent.Flow, written, scenario.Options{})
	if len(played.Failures) > 0 {
		return refused("the call breaks what %s expects: %s", file, played.Failures[0].Message)
	}
	return s.overwriteScenario(path, text, golden.Render(agent.Flow, played.Events))
}
