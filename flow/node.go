package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// knownKeys holds the fields of each type of node, the common ones included.
var knownKeys = func() map[*catalog.NodeType][]string {
	known := map[*catalog.NodeType][]string{}
	for _, of := range catalog.Nodes() {
		known[of] = slices.Concat(nodeFields, of.Keys())
	}
	return known
}()

func (c *compiler) node(node *graph.Node) {
	source := node.Source
	c.BeginNode(node)
	of, known := catalog.Node(c.Text(source, "type"))
	node.Type = of
	node.Name = cmp.Or(c.Text(source, "name"), node.ID)
	node.Model = c.modelChoice(source, c.model)
	node.Temperature = cmp.Or(c.temperature(source.Only("model_config")), c.flowTemperature)
	node.Speech = c.speechOf(source, c.speech)
	if known {
		c.warnUnknownOnNode(node)
		behaviour.LoadNode(c.Loader, node)
	} else {
		c.unknownType(node)
	}
	if node.Component != nil {
		c.component(node)
	}
	c.edges(node)
	c.assignments(node)
	if node.Talks() {
		c.phoneFields(node)
	}
	c.Graph.RoutesOnSilence = c.Graph.RoutesOnSilence || node.WaitUntilHeard || node.OnSilence != nil
	c.global(node)
	c.examples(node)
}

func (c *compiler) unknownType(node *graph.Node) {
	written := node.Type.Name
	meant := written
	var names []string
	for _, of := range catalog.Nodes() {
		names = append(names, of.Name)
		if slices.Contains(of.Aliases, written) {
			meant = of.Name
		}
	}
	slices.Sort(names)
	hint := cmp.Or(c.Hint(meant, names), "; the types are "+strings.Join(names, ", "))
	c.Errorf(node.Source.Get("type").Pos, "unknown-type", "unknown node type %q%s", written, hint)
}

// warnUnknownOnNode also tells a field of another type of node, which most often
// means that the type was left out.
func (c *compiler) warnUnknownOnNode(node *graph.Node) {
	known := knownKeys[node.Type]
	var strange []document.Field
	for _, field := range node.Source.Fields {
		if document.Known(field.Key, known) || field.Value.Kind == document.Null {
			continue
		}
		switch owners := typesWithKey(field.Key); {
		case len(owners) == 0:
			strange = append(strange, field)
		case field.Value.String() != "[]" && field.Key != "start_speaker":
			c.Warnf(field.Pos, "unknown-field", "%s is ignored, since this node's type is %s; it needs the type %s", field.Key, node.Type, strings.Join(owners, " or "))
		}
	}
	c.WarnUnknown(document.Object(strange...), known)
}

func typesWithKey(key string) (names []string) {
	for of, keys := range knownKeys {
		if slices.Contains(keys, key) {
			names = append(names, of.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (c *compiler) global(node *graph.Node) {
	setting := c.Map(node.Source, "global_node_setting")
	if setting == nil || len(setting.Fields) == 0 {
		return
	}
	c.WarnUnknown(setting, globalFields)
	condition := c.Template(setting, "condition")
	if condition == nil {
		c.Warnf(setting.Pos, "empty-condition", "global_node_setting has no condition, so the node is not global")
		return
	}
	global := &graph.Global{Jump: graph.FixedEdge(graph.EdgeGlobal, nil, node), CoolDown: c.Int(setting, "cool_down", 0, 0, maxNodes)}
	global.Jump.Prompt = condition
	global.Jump.Source = setting
	for i, source := range c.Maps(setting, "go_back_conditions") {
		if back := c.conditionalEdge(node, source, "back", i); back != nil {
			back.Kind = graph.EdgeBack
			global.Back = append(global.Back, back)
		}
	}
	for _, example := range c.Maps(setting, "positive_finetune_examples") {
		global.Examples = append(global.Examples, graph.Example{Transcript: c.transcript(example), Transition: true, To: node.ID})
	}
	for _, example := range c.Maps(setting, "negative_finetune_examples") {
		global.Examples = append(global.Examples, graph.Example{Transcript: c.transcript(example), Transition: true})
	}
	node.Global = global
	c.Graph.Globals = append(c.Graph.Globals, node)
}

func (c *compiler) examples(node *graph.Node) {
	in := c.Scope
	for _, example := range c.Maps(node.Source, "finetune_conversation_examples") {
		node.Examples = append(node.Examples, graph.Example{Transcript: c.transcript(example)})
	}
	for _, example := range c.Maps(node.Source, "finetune_transition_examples") {
		to := c.Text(example, "destination_node_id")
		if to != "" && in.Nodes[to] == nil {
			c.Warnf(example.Get("destination_node_id").Pos, "ignored", "an example leads to %q, which does not exist, so it is left out", to)
			continue
		}
		if to != "" {
			to = in.Qualify(to)
		}
		node.Examples = append(node.Examples, graph.Example{Transcript: c.transcript(example), Transition: true, To: to})
	}
}

func (c *compiler) transcript(example *document.Node) string {
	var lines []string
	for _, entry := range c.Maps(example, "transcript") {
		content := entry.Get("content").String()
		if name := entry.Get("name").String(); content == "" {
			content = name + " " + entry.Get("arguments").String()
		}
		lines = append(lines, entry.Get("role").String()+": "+content)
	}
	return strings.Join(lines, "\n")
}
