package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
)

// A describer turns one flow into parts.
type describer struct {
	graph *graph.Graph
	// newIDs holds, for the old flow, the id that each of its nodes has in the new one.
	newIDs map[string]string
	// loader reads lines as loading did. Its problems were reported then.
	loader *loader.Loader

	// What nodes inherit.
	model       string
	temperature *part
	speech      *document.Node

	// definitions holds the tools and servers that are in use, by their source.
	definitions map[*document.Node]*part
	// components holds the file's components by the nodes that run them.
	components     map[*graph.Node]*document.Node
	componentFiles map[string]*document.Node
}

func newDescriber(g *graph.Graph, newIDs map[string]string) *describer {
	d := &describer{
		graph: g, newIDs: newIDs, loader: loader.New(&graph.Graph{}),
		definitions: map[*document.Node]*part{}, components: map[*graph.Node]*document.Node{}, componentFiles: map[string]*document.Node{},
	}
	d.model = cmp.Or(modelName(g.Source), g.Source.Get("model").String())
	d.temperature = flowTemperature(g)
	d.speech = merged(usualSpeech, g.Agent.Only(graph.SpeechFields...).Without("custom_stt_config"))
	owners := map[*document.Node]*document.Node{}
	for _, component := range slices.Concat(itemsOf(g.Source.Get("components")), g.Siblings) {
		for _, node := range itemsOf(component.Get("nodes")) {
			owners[node] = component
		}
	}
	for _, node := range g.Nodes {
		if node.Parent != nil {
			d.components[node.Parent] = owners[node.Source]
		}
	}
	return d
}

// flow describes all but the nodes. They come first, since what they use is left out here.
func (d *describer) flow() *part {
	g := d.graph
	r := read("", g.Source)
	r.skip(flowLabels...)
	r.skip(graph.AgentFields...)
	r.skip("agent", "nodes", "states", "components", "start_node_id", "starting_state", "start_speaker", "global_prompt", "general_prompt", "general_tools")
	promptKey, startKey := "global_prompt", "start_node_id"
	if g.PromptAgent {
		promptKey, startKey = "general_prompt", "starting_state"
	}
	r.add(
		prose("prompt", g.Prompt.Source()).named(promptKey),
		d.reference("start", g.Start.Target).named(startKey),
		d.startSpeaker(),
		texts("default_dynamic_variables", r.take("default_dynamic_variables"), func(name string) string { return name }),
		d.generalTools(),
		d.unused("tools", r.take("tools"), func(source *document.Node) *part { return d.tool(source, nil) }),
		d.unused("mcps", r.take("mcps"), d.server),
	)
	if r.take("begin_message") != nil { // "" lets the caller speak first
		r.add(exactly("begin_message", strings.TrimSpace(g.Greeting.Source())))
	}
	r.skip("model", "model_temperature", "model_error_message")
	r.add(prose("model_error_message", g.ModelErrorLine.Source()))
	r.add(text("model", d.model), modelOptions(r), d.temperature)
	r.add(read("", g.Agent.Only(graph.AgentFields...)).rest(merged(usualAgent, usualKeypad(g))).children...)
	for _, key := range secretLists {
		r.skip(key)
		r.add(d.secretNames(key))
	}
	r.add(d.platform())
	return r.rest(usualFlow)
}

// usualKeypad has the time-out that a limit or a termination key brings with it.
func usualKeypad(g *graph.Graph) *document.Node {
	options := document.Object().With("digit_limit", document.Scalar("0"))
	if g.Agent.Get("user_dtmf_options").Get("timeout_ms") == nil && g.Keypad.Timeout > 0 {
		options = options.With("timeout_ms", milliseconds(g.Keypad.Timeout))
	}
	return document.Object().With("user_dtmf_options", options)
}

func milliseconds(length time.Duration) *document.Node {
	return document.Scalar(strconv.FormatInt(length.Milliseconds(), 10))
}

func (d *describer) startSpeaker() *part {
	g := d.graph
	if g.Source.Get("begin_message") != nil && g.Greeting == nil {
		return nil // the empty begin_message says it
	}
	speaker := exactly("start_speaker", "agent")
	if g.UserStarts {
		speaker = exactly("start_speaker", "user")
	}
	speaker.dependent = true
	return speaker
}

// platform describes the fields of an export's agent that only Retell applies.
func (d *describer) platform() *part {
	g := d.graph
	r := read("agent", nil)
	if g.Agent != g.Source {
		r = read("agent", g.Agent.Filter(func(field document.Field) bool { return !d.holdsComponents(field.Value) }))
	}
	r.skip(flowLabels...)
	r.skip(graph.AgentFields...)
	r.skip(secretLists...)
	r.skip("conversationFlow", "retellLlmData")
	return r.rest(usualPlatform)
}

func (d *describer) holdsComponents(value *document.Node) bool {
	return slices.Contains(d.graph.Siblings, value) || slices.ContainsFunc(value.Items, d.holdsComponents) ||
		slices.ContainsFunc(value.Fields, func(field document.Field) bool { return d.holdsComponents(field.Value) })
}

// unused describes the definitions that no node uses. Only an edit of one is a change.
func (d *describer) unused(key string, list *document.Node, describe func(*document.Node) *part) *part {
	unused := group(collection, key)
	for _, source := range itemsOf(list) {
		if d.definitions[source] == nil {
			definition := *describe(source)
			definition.dependent = true
			unused.add(&definition)
		}
	}
	return unused
}

// modelSource returns the field that names a flow's or a node's model.
func modelSource(source *document.Node) *document.Node {
	if config := source.Get("model_config"); !slices.Contains([]string{"", "false", "0", "[]", "{}"}, config.String()) {
		return config
	}
	return source.Get("model_choice")
}

func modelName(source *document.Node) string {
	choice := modelSource(source)
	if choice != nil && choice.Kind == document.String {
		return choice.Text
	}
	return cmp.Or(choice.Get("model").String(), choice.Get("primary").Get("model").String())
}

// modelOptions describes all of a choice of model but its name and temperature.
func modelOptions(owner *reading) *part {
	owner.skip("model_choice", "model_config")
	r := read("model_choice", modelSource(owner.source))
	r.skip("model", "temperature")
	r.source = merged(read("", r.take("primary")).source, r.source)
	return r.rest(usualModel)
}

// flowTemperature takes the default from a node, since it depends on the kind of file.
func flowTemperature(g *graph.Graph) *part {
	if given := cmp.Or(g.Source.Get("model_config").Get("temperature"), g.Source.Get("model_temperature")); given != nil {
		return temperature(given)
	}
	for _, node := range g.Nodes {
		if node.Temperature != nil && node.Source.Get("model_config").Get("temperature") == nil {
			usual := temperature(document.Scalar(strconv.FormatFloat(*node.Temperature, 'f', -1, 64)))
			usual.implied = true
			return usual
		}
	}
	return nil
}

func temperature(value *document.Node) *part {
	return scalar("temperature", value, document.Scalar("0")).named("model_temperature")
}

// reference describes the id of a node, which may be nil. A node whose id has changed is the same node.
func (d *describer) reference(key string, node *graph.Node) *part {
	if node == nil {
		return nil
	}
	id := &part{key: key, value: document.Text(node.ID), meaning: cmp.Or(d.newIDs[node.ID], node.ID)}
	if node.Name != node.ID {
		id.caption = node.Name
	}
	return id
}
