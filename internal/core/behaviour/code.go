package behaviour

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/loader"
	"github.com/callflow/callflow/nodes"
)

const maxCodeLength = 20000

func init() {
	nodeBehaviours[nodes.NodeCode] = nodeBehaviour{load: loadCodeNode}
	toolBehaviours[nodes.ToolCode] = toolBehaviour{load: loadCode, address: addressCode}
}

func loadCodeNode(l *loader.Loader, node *graph.Node) { loadNamedAction(l, node, node.ID) }

var templateInCode = regexp.MustCompile(`\{\{([A-Za-z_]\w*)\}\}`)

func loadCode(l *loader.Loader, tool *graph.Tool) {
	tool.Code = l.Text(tool.Source, "code")
	if strings.TrimSpace(tool.Code) == "" {
		tool.Missing = "code is empty"
	}
	tool.Timeout = l.Milliseconds(tool.Source, tool.Type.Fields.Get("timeout_ms"))
	if length := utf8.RuneCountInString(tool.Code); length > maxCodeLength {
		l.Errorf(tool.Source.Get("code").Pos, "too-large", "the code has %d characters; the limit is %d", length, maxCodeLength)
	}
	if name := templateInCode.FindStringSubmatch(tool.Code); name != nil {
		l.Warnf(tool.Source.Get("code").Pos, "ignored", "%s is not filled in inside code; read dv.%s instead", name[0], name[1])
	}
}

// sessionNames are the system variables that code finds in dv.
var sessionNames = []string{
	"call_id", "chat_id", "call_type", "session_type", "session_duration", "session_duration_ms",
	"current_time", "current_time_ms", "current_node", "previous_node", "last_user_message", "tool_error",
}

func addressCode(a Action, call *nodes.ToolCall) error {
	call.Script = &nodes.Script{Code: a.Tool.Code, Variables: map[string]string{}}
	call.Script.Metadata, _ = a.Conversation()["metadata"].(json.RawMessage)
	for _, name := range slices.Concat(sessionNames, a.Vars.Names()) {
		if value, set := a.Vars.Lookup(name); set {
			call.Script.Variables[name] = value
		}
	}
	return nil
}
