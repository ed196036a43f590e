package studio

import (
	"net/http"

	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/serve/api"
)

// A typeTable is what the page builds its cards and forms from.
type typeTable struct {
	Nodes       []*catalog.NodeType `json:"nodes"`
	DefaultNode string              `json:"defaultNode"`
	CommonSlots []catalog.Slot      `json:"commonSlots"`
	Tools       []toolType          `json:"tools"`
	// The rest are fields that belong to no one type.
	EveryTool     catalog.Fields `json:"everyTool"`
	GlobalSetting catalog.Field  `json:"globalSetting"`
	FlowSettings  []section      `json:"flowSettings"`
}

type toolType struct {
	Name   string         `json:"name"`
	Fields catalog.Fields `json:"fields"`
}

type section struct {
	Title  string         `json:"title"`
	Fields catalog.Fields `json:"fields"`
}

var everyToolFields = catalog.Fields{
	{Key: "response_variables", Kind: catalog.Paths, Label: "Response variables"},
	{Key: "execution_status_variable", Kind: catalog.Text, Help: "A variable to set to success or failure."},
	{Key: "speak_during_execution", Kind: catalog.Switch, Help: "Say something as the tool starts."},
	{Key: "execution_message_description", Kind: catalog.Text, Help: "What to say as the tool starts."},
	{Key: "execution_message_type", Kind: catalog.Choice, Choices: []string{"prompt", "static_text"}, Help: "In the model's words, or word for word."},
	{Key: "speak_after_execution", Kind: catalog.Switch, Help: "Have the model reply to the result."},
	{Key: "timeout_ms", Kind: catalog.Number, Help: "The time limit of one call."},
}

var globalSetting = catalog.Field{Key: "global_node_setting", Kind: catalog.Group, Label: "Reach it from anywhere", Parts: catalog.Fields{
	{Key: "condition", Kind: catalog.Text, Label: "Jump here from anywhere when"},
	{Key: "cool_down", Kind: catalog.Number, Label: "Cool-down", Help: "The moves before it can be triggered again."},
	{Key: "go_back_conditions", Kind: catalog.Examples, Label: "Go back when", Help: `A list such as [{"prompt": "The caller is ready to go on"}].`},
}}

var flowSettings = []section{
	{"Variables", catalog.Fields{
		{Key: "default_dynamic_variables", Kind: catalog.TextMap, Label: "Defaults"},
	}},
	{"Secrets", catalog.Fields{
		{Key: "secrets", Kind: catalog.TextList, Label: "Secret variables", Help: "They reach tools, and no model, transcript, record or log."},
		{Key: "not_secret", Kind: catalog.TextList, Label: "Not secret", Help: "Variables that only sound secret, such as token_number."},
	}},
}

func newTypeTable() typeTable {
	table := typeTable{
		Nodes: catalog.Nodes(), DefaultNode: catalog.DefaultNode, CommonSlots: catalog.CommonSlots,
		EveryTool: everyToolFields, GlobalSetting: globalSetting, FlowSettings: flowSettings,
	}
	for _, of := range catalog.Tools() {
		during, after := everyToolFields.Get("speak_during_execution"), everyToolFields.Get("speak_after_execution")
		during.Default = of.Announces
		after.Default = !of.Mute
		table.Tools = append(table.Tools, toolType{of.Name, append(catalog.Fields{during, after}, of.Fields...)})
	}
	return table
}

// serveTypes needs no key: like the page itself, the table is the same everywhere.
func serveTypes(w http.ResponseWriter, _ *http.Request) {
	_ = api.Write(w, newTypeTable()) // plain data always encodes
}
