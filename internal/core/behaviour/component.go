package behaviour

import (
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() { nodeBehaviours[nodes.NodeComponent] = nodeBehaviour{load: loadComponent} }

// loadComponent only names the component. Package flow then copies its nodes in.
func loadComponent(l *loader.Loader, node *graph.Node) {
	loadSilent(l, node)
	if l.Text(node.Source, "component_id") != "" {
		node.Component = node.Source.Get("component_id")
	}
}
