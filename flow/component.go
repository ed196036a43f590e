package flow

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// maxExpanded bounds the bytes of components, each counted once for every use.
const maxExpanded = 32 << 20

type component struct {
	source *document.Node
	file   string
	size   int
}

// indexComponents lets an id win over a name, and the first component over later ones.
func (c *compiler) indexComponents(sources []*document.Node) {
	for _, key := range []string{"conversation_flow_component_id", "id", "name"} {
		for _, source := range sources {
			if name := source.Get(key).String(); name != "" && c.components[name] == nil {
				c.components[name] = &component{source, c.File, len(source.JSON())}
				c.componentNames = append(c.componentNames, name)
			}
		}
	}
}

// component copies in the nodes of the component that a node runs.
func (c *compiler) component(node *graph.Node) {
	id, pos := node.Component.Text, node.Component.Pos
	if node.Parent != nil {
		c.Errorf(pos, "nested-component", "a component cannot use another component")
		return
	}
	found, known := c.components[id]
	if !known {
		found = c.readComponent(id)
		c.components[id] = found
	}
	if found == nil {
		c.Warnf(pos, "unknown-component", "component %q is not in this file, so entering it gives an Error: result; save it beside the flow as %s.json%s", id, id, c.Hint(id, c.componentNames))
		node.Action = graph.NewMissingTool(node.ID, id, "component "+id+" is not in this flow")
		return
	}
	c.expanded += found.size
	if c.expanded > maxExpanded {
		c.Errorf(c.Graph.Source.Pos, "too-large", "components, counted once for each use, come to more than the limit of %d MiB", maxExpanded>>20)
		return
	}
	file := c.File
	c.File, c.Node = found.file, ""
	c.WarnUnknown(found.source, componentFields)
	inner := c.scope(found.source, node)
	if len(inner.NodeIDs) > 0 && c.Text(found.source, "start_node_id") != "" {
		node.Inward = graph.FixedEdge(graph.EdgeInward, node, c.startOf(found.source, inner, "start_node_id"))
	} else {
		c.Warnf(found.source.Pos, "no-start", "component %q has no start_node_id, so a call passes straight through it", id)
	}
	c.File, c.Node = file, node.ID
}

// readComponent looks for a shared component in ID.json beside the flow.
func (c *compiler) readComponent(id string) *component {
	base := id + ".json"
	if filepath.Base(base) != base || !filepath.IsLocal(base) || c.Graph.Files[base] != nil {
		return nil
	}
	file, node := c.File, c.Node
	defer func() { c.File, c.Node = file, node }()
	c.File = filepath.Join(filepath.Dir(file), base)
	c.Node = ""
	data, err := document.ReadFile(c.open, c.File)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			c.Warnf(document.Pos{}, "unreadable", "%v", err)
		}
		return nil
	}
	c.Graph.Files[base] = data
	if root := c.Parse(data); c.Expect(root, document.Map, "a component") {
		return &component{root, c.File, len(data)}
	}
	return nil
}
