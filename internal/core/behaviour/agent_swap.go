package behaviour

import (
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

func init() {
	nodeBehaviours[nodes.NodeAgentSwap] = nodeBehaviour{load: loadAction}
	toolBehaviours[nodes.ToolAgentSwap] = toolBehaviour{load: loadAgentSwap}
}

func loadAgentSwap(l *loader.Loader, tool *graph.Tool) {
	tool.Settings = settingsOf(tool, tool.Type.Fields.Keys(catalog.Any)...)
	tool.Arguments = fixedArguments("agent_id", l.Text(tool.Source, "agent_id"))
	if len(tool.Arguments.Root.Fields) == 0 {
		l.Warnf(tool.Source.Pos, "missing-field", "there is no agent_id, so the swap fails")
		tool.Missing = "the swap has no agent_id"
	}
}
