package diff

import (
	"cmp"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// localID returns a node's id as its file has it.
func localID(node *graph.Node) string {
	if node.Parent == nil {
		return node.ID
	}
	return strings.TrimPrefix(node.ID, node.Parent.ID+"/")
}

func (d *describer) node(node *graph.Node) *part {
	r := read("", node.Source)
	r.skip(nodeLabels...)
	r.skip("id", "type")
	name := r.take("name").String()
	r.add(text("id", localID(node)), orUsual(text("name", name), text("name", localID(node))), nodeType(node))
	if d.graph.PromptAgent {
		r.add(prose("line", r.take("state_prompt").String()).named("state_prompt"))
	} else {
		d.line(r, node)
	}
	if node.Talks() {
		r.skip("tools", "tool_ids", "start_speaker")
		r.add(d.offeredTools(node))
	}
	if node.Type.Fields.Get("component_id").Key != "" {
		r.add(d.component(r, node))
	}
	r.skip(catalog.CommonFields.Keys()...)
	r.add(assignments(catalog.Set.Key, node), assignments(catalog.Compute.Key, node))
	if node.Talks() {
		r.add(collected(r.take("collect"), node))
	}
	d.typeFields(r, node.Type.Fields, node.Action)
	d.exits(r, node)
	r.add(d.global(r.take("global_node_setting"), node))
	r.add(d.examples("finetune_transition_examples", r, node), d.examples("finetune_conversation_examples", r, node))
	r.add(orUsual(text("model", node.Model), text("model", d.model)), modelOptions(r))
	r.add(orUsual(temperature(node.Source.Get("model_config").Get("temperature")), d.temperature))
	if node.WaitUntilHeard {
		return r.rest(merged(d.speech, usualUntilHeard))
	}
	return r.rest(d.speech)
}

// nodeType makes one type of those that talk, since a node is a subagent if it has tools.
func nodeType(node *graph.Node) *part {
	described := text("type", node.Type.Name)
	if node.Talks() {
		described.meaning = string(catalog.Talks)
	}
	return described
}

// line describes what a node says or is told, and whether it does so as its action starts.
func (d *describer) line(r *reading, node *graph.Node) {
	r.skip("say", "prompt", "speak_during_execution")
	instruction := read("instruction", r.take("instruction"))
	instruction.skip("type", "text")
	r.add(instruction.rest(nil))
	line, _ := d.loader.Line(node.Source)
	if line != nil && node.Type.Line != catalog.LineIgnored {
		name, kind := "prompt", exactly("instruction.type", "prompt")
		if line.Static {
			name, kind = "say", exactly("instruction.type", "static_text")
		}
		kind.dependent = true
		r.add(prose("line", line.Text.Source()).named(name), kind)
	}
	if node.Type.Line == catalog.LineAnnouncement && node.Action != nil {
		speaks := truth("speak_during_execution", node.Action.Announce != nil)
		hasWords := line != nil && line.Text != nil
		// Words are there to be spoken, so words that are added and spoken are one change.
		speaks.implied = (node.Action.Announce != nil) == hasWords
		r.add(speaks)
	}
}

func (d *describer) global(source *document.Node, node *graph.Node) *part {
	if node.Global == nil || node.Global.Flex {
		return nil
	}
	r := read("global_node_setting", source)
	r.skip("go_back_conditions")
	r.add(d.conditionalEdges("go_back_conditions", node.Global.Back))
	r.add(d.examples("positive_finetune_examples", r, node), d.examples("negative_finetune_examples", r, node))
	return r.rest(usualGlobal)
}

func (d *describer) examples(key string, owner *reading, node *graph.Node) *part {
	examples := group(collection, key)
	for i, source := range itemsOf(owner.take(key)) {
		r := read("", source)
		id := r.take("id").String()
		if to := r.take("destination_node_id").String(); to != "" {
			qualified := strings.TrimSuffix(node.ID, localID(node)) + to
			r.add(cmp.Or(d.reference("to", d.graph.ByID[qualified]), text("to", to)))
		}
		r.aliases = []string{id, source.Get("transcript").String()}
		examples.add(r.rest(nil).named(cmp.Or(id, place(i))))
	}
	return examples
}

// component describes the component that a node runs, but for its nodes.
func (d *describer) component(owner *reading, node *graph.Node) *part {
	id := owner.take("component_id").String()
	source := d.componentOf(node)
	reference := text("component_id", id)
	owner.add(reference)
	if source == nil {
		return nil
	}
	// A node may use any of a component's ids, or its name.
	reference.meaning = cmp.Or(source.Get("conversation_flow_component_id"), source.Get("id"), source.Get("name"), node.Component).String()
	r := read("component", source)
	r.skip(componentLabels...)
	r.skip("nodes", "tools", "mcps", "start_node_id")
	if node.Inward != nil {
		r.add(d.reference("start_node_id", node.Inward.Target))
	}
	r.definition, r.path = source, "component"
	return r.rest(usualScope)
}

func (d *describer) componentOf(node *graph.Node) *document.Node {
	if source := d.components[node]; source != nil {
		return source
	}
	file := node.Component.String() + ".json"
	if content := d.graph.Files[file]; content != nil && d.componentFiles[file] == nil && node.Action == nil {
		d.componentFiles[file] = (&document.Reader{File: file}).Parse(content)
	}
	return d.componentFiles[file]
}
