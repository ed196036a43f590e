package flow

import (
	"slices"

	"github.com/callflow/callflow/internal/core/behaviour"
	"github.com/callflow/callflow/internal/core/graph"
)

// warnMissingKnowledge reports each knowledge base that names neither a folder nor an MCP tool.
func (c *compiler) warnMissingKnowledge() {
	looked := map[string]bool{}
	for _, node := range c.Graph.Nodes {
		for _, search := range node.Knowledge {
			for _, id := range behaviour.KnowledgeIDs(search) {
				if !looked[id.Text] && !slices.ContainsFunc(graph.Beside(c.Graph.File, id.Text), c.isFolder) {
					c.Warnf(id.Pos, "needs-handler", "knowledge base %q is neither a folder beside the flow nor SERVER/TOOL of its mcps, so nothing is found in it", id.Text)
				}
				looked[id.Text] = true
			}
		}
	}
}

func (c *compiler) isFolder(path string) bool {
	file, err := c.open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	return err == nil && info.IsDir()
}
