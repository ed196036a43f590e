package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

var (
	scopeOrder = strings.Fields(`name description global_prompt general_prompt begin_message model_choice model model_temperature
		start_speaker default_dynamic_variables inputs secrets not_secret mcps rules start_node_id starting_state nodes states tools general_tools components`)
	nodeOrder = slices.Concat(
		strings.Fields(`id name type say prompt instruction speak_during_execution global_node_setting`),
		typeFields.Keys(catalog.ToolRef), typeFields.Keys(catalog.ServerRef), typeFields.Keys(catalog.RemoteTool))
	nodeEnd   = slices.Concat(exitKeys, []string{"finetune_conversation_examples", "finetune_transition_examples"})
	edgeOrder = strings.Fields(`prompt when equation transition_condition to id`)
	toolOrder = strings.Fields(`name type tool_id description url method`)

	// mayBeEmpty are the fields that mean the same when empty as when absent.
	mayBeEmpty = slices.Concat(
		typeFields.Keys(catalog.ToolList, catalog.ToolRefs, catalog.TextList, catalog.TextMap, catalog.Paths, catalog.Examples, catalog.Assignments),
		strings.Fields(`edges general_tools states components mcps notes default_dynamic_variables choices examples go_back_conditions
			positive_finetune_examples negative_finetune_examples finetune_transition_examples secrets not_secret`))
)

// nodeDefaults are the values that Retell needs written out, and the short form does not.
var nodeDefaults = func() map[string]string {
	defaults := map[string]string{"type": catalog.DefaultNode}
	for _, field := range typeFields {
		if field.RetellNeeds != nil && field.Default != nil {
			defaults[field.Key] = fmt.Sprint(field.Default)
		}
	}
	return defaults
}()

// lean drops the fields that say nothing.
func lean(in *document.Node) *document.Node {
	return in.Filter(func(field document.Field) bool {
		value := field.Value
		empty := value.Kind == document.Null || !isText(value) && len(value.Items)+len(value.Fields) == 0
		isDefault := empty && slices.Contains(mayBeEmpty, field.Key) || field.Key == "enable_typing_sound" && value.Text == "false"
		return !isDefault
	})
}

// shortScope shortens a flow, an LLM or a component. What only Retell's editor
// needs of its nodes moves to a table at its end.
func shortScope(scope *document.Node) *document.Node {
	layout, old := document.Object(), layoutOf(scope)
	scope = each(shortModel(lean(scope)), "nodes", func(node *document.Node) *document.Node {
		id := node.Get("id").String()
		s := shortener{entry: cmp.Or(old[id], document.Object())}
		delete(old, id)
		node = s.node(node)
		if len(s.entry.Fields) > 0 {
			layout.Fields = append(layout.Fields, document.Field{Key: id, Value: s.entry})
		}
		return node
	})
	if len(layout.Fields) > 0 {
		scope = scope.With("layout", layout)
	}
	scope = each(scope, "states", func(state *document.Node) *document.Node {
		return ordered(each(lean(state), "tools", shortTool), []string{"name", "state_prompt"}, "edges")
	})
	scope = each(scope, "mcps", func(server *document.Node) *document.Node {
		return ordered(lean(server), []string{"id", "name", "url"})
	})
	scope = each(each(scope, "tools", shortTool), "general_tools", shortTool)
	return ordered(each(scope, "components", shortScope), scopeOrder, "layout")
}

func layoutOf(scope *document.Node) map[string]*document.Node {
	entries := map[string]*document.Node{}
	for _, field := range fields(scope, "layout") {
		if isMap(field.Value) {
			entries[field.Key] = field.Value
		}
	}
	return entries
}

func shortModel(in *document.Node) *document.Node {
	if choice := in.Get("model_choice"); holdsOnly(choice, "type", "model") && choice.Get("type").String() == "cascading" && choice.Get("model").String() != "" {
		return in.With("model_choice", document.Text(choice.Get("model").String()))
	}
	return in
}

func shortTool(tool *document.Node) *document.Node {
	return ordered(each(lean(tool), "variables", shortVariable), toolOrder, "parameters", "response_variables")
}

func shortVariable(variable *document.Node) *document.Node {
	return ordered(lean(variable), []string{"name", "type", "description"})
}

// A shortener shortens one node. entry is the node's line in the layout table.
type shortener struct {
	entry *document.Node
	// uses counts the node's edges by id.
	uses map[string]int
}

func (s *shortener) node(node *document.Node) *document.Node {
	of := typeOf(node)
	node = shortLine(shortModel(lean(node)), of).Filter(func(field document.Field) bool {
		usual, has := nodeDefaults[field.Key]
		return !has || field.Value.Text != usual
	})
	if position := node.Get("display_position"); holdsOnly(position, "x", "y") && len(position.Fields) == 2 {
		s.entry = s.entry.With("x", position.Field("x").Value).With("y", position.Field("y").Value)
		node = node.Without("display_position")
	}
	s.uses = map[string]int{}
	edges := slices.Concat(items(node, "edges"), items(node.Get("global_node_setting"), "go_back_conditions"))
	for _, slot := range longSlots {
		edges = append(edges, node.Get(slot.Long))
	}
	for _, edge := range edges {
		s.uses[edge.Get("id").String()]++
	}
	node = s.singles(s.edges(node, "edges"))
	if global := node.Get("global_node_setting"); isMap(global) {
		node = node.With("global_node_setting", ordered(s.edges(lean(global), "go_back_conditions"), []string{"condition"}))
	}
	return ordered(each(each(node, "tools", shortTool), "variables", shortVariable), nodeOrder, nodeEnd...)
}

func shortLine(node *document.Node, of *catalog.NodeType) *document.Node {
	instruction := node.Get("instruction")
	speaks := node.Get("speak_during_execution")
	key := map[string]string{"prompt": "prompt", "static_text": "say"}[instruction.Get("type").String()]
	switch text := instruction.Get("text"); {
	case instruction == nil && speaks.String() == "false" && node.Get("say") == nil && node.Get("prompt") == nil:
		return node.Without("speak_during_execution")
	case !holdsOnly(instruction, "type", "text") || key == "" || strings.TrimSpace(text.String()) == "" || of.Line == catalog.LineIgnored:
		return node
	case of.Line != catalog.LineAnnouncement || speaks.String() == "false":
		return replace(node, "instruction", key, text)
	case speaks.String() == "true":
		return replace(node.Without("speak_during_execution"), "instruction", key, text)
	case key == "prompt" && text.Kind == document.String:
		// say and prompt would turn the speech on, where the author left it open.
		return node.With("instruction", text)
	default:
		return node
	}
}

func (s *shortener) edges(in *document.Node, key string) *document.Node {
	var short []*document.Node
	for long := items(in, key); len(long) > 0; {
		edge, count := long[0], whenRun(long)
		if count > 0 {
			edge = replace(edge.Without(graph.WhenField), "transition_condition", "when", edge.Get(graph.WhenField))
		}
		if isMap(edge) {
			edge = s.edge(shortCondition(edge))
		}
		short, long = append(short, edge), long[max(count, 1):]
	}
	if short == nil {
		return in
	}
	return in.With(key, document.ListOf(short...))
}

// whenRun returns how many of the first edges still say what the `when` that
// they were made from does, or 0.
func whenRun(edges []*document.Node) int {
	source := edges[0].Get(graph.WhenField)
	if source == nil {
		return 0
	}
	when, err := condition.NewWhen(source.String())
	if err != nil {
		return 0
	}
	groups := condition.Translate(when.Term())
	for i, group := range groups {
		if i == len(edges) || edges[i].Get("transition_condition").String() != longGroup(group).String() ||
			edges[i].Get("destination_node_id").String() != edges[0].Get("destination_node_id").String() {
			return 0
		}
	}
	return len(groups)
}

func shortCondition(edge *document.Node) *document.Node {
	long := edge.Get("transition_condition")
	switch kind := long.Get("type").String(); {
	case kind == "prompt" && holdsOnly(long, "type", "prompt") && long.Get("prompt") != nil:
		return replace(edge, "transition_condition", "prompt", long.Get("prompt"))
	case kind != "equation" || !holdsOnly(long, "type", "operator", "equations"):
		return edge
	}
	group := condition.Group{Joiner: cmp.Or(long.Get("operator").String(), condition.All)}
	for _, equation := range items(long, "equations") {
		if !holdsOnly(equation, "left", "operator", "right") {
			return edge
		}
		group.Equations = append(group.Equations, condition.Comparison{
			Left: equation.Get("left").String(), Operator: equation.Get("operator").String(), Right: equation.Get("right").String(),
		})
	}
	if parsed, _, err := condition.ParseEquations(group.String()); err != nil || !slices.Equal(parsed, group.Equations) {
		return edge
	}
	return replace(edge, "transition_condition", "equation", document.Text(group.String()))
}

// edge shortens what every edge has: its destination, its id and the editor's labels.
func (s *shortener) edge(edge *document.Node) *document.Node {
	if target := edge.Get("destination_node_id"); target != nil && edge.Get("to") == nil {
		edge = replace(edge, "destination_node_id", "to", target)
	}
	id, labels := edge.Get("id").String(), edge.Only("condition", "label")
	// An old edge has no condition but the field of that name.
	labelled := len(labels.Fields) > 0 && len(edge.Only("prompt", "when", "equation", "transition_condition").Fields) > 0
	if strings.HasPrefix(id, graph.MadeUpID) {
		edge = edge.Without("id")
	} else if labelled && id != "" && s.uses[id] == 1 {
		s.entry = s.entry.With("labels", s.entry.Get("labels").With(id, labels))
		edge = edge.Without("condition", "label")
	}
	return ordered(edge, edgeOrder)
}

func (s *shortener) singles(node *document.Node) *document.Node {
	for _, slot := range longSlots {
		edge := node.Get(slot.Long)
		if !isMap(edge) {
			continue
		}
		key := shortKey(node, slot)
		edge = s.edge(edge)
		if label := edge.Get("transition_condition"); isMap(label) && ordered(label, []string{"type"}).String() == labelOf(slot).String() {
			edge = edge.Without("transition_condition")
		}
		switch {
		case len(edge.Fields) == 0:
			node = node.Without(slot.Long)
		case holdsOnly(edge, "id"):
			s.entry = s.entry.With(slot.Long, edge.Fields[0].Value)
			node = node.Without(slot.Long)
		case holdsOnly(edge, "to") && key != catalog.Always.Long:
			node = replace(node, slot.Long, key, edge.Fields[0].Value)
		default:
			node = replace(node, slot.Long, key, edge)
		}
	}
	return node
}

// shortKey returns the key to write one of Retell's slots under.
func shortKey(node *document.Node, slot catalog.Slot) string {
	id := node.Get(slot.Long).Get("id").String()
	for _, short := range []catalog.Slot{catalog.Next, catalog.Else} {
		madeFrom := strings.HasPrefix(id, graph.MadeUpID) && strings.HasSuffix(id, "-"+short.Short)
		if madeFrom && (standsFor(node, short, slot) || cameFromNext(node, slot)) {
			return short.Short
		}
	}
	if hasSlot(typeOf(node), slot) && slot.Short != "" && !node.HasAny(slot.Short) {
		return slot.Short
	}
	return slot.Long
}
