package nodes

import "github.com/callflow/callflow/internal/core/catalog"

// NodeConversation speaks, and tries its edges after each turn of the caller. It is
// the default type. With say, its sentence is spoken word for word on entry; with
// prompt, the model writes each reply.
//
//	start_node_id: ask
//	nodes:
//	  - id: ask
//	    say: Would you like to book a table?
//	    edges: [{prompt: The caller wants to book, to: book}]
//	  - {id: book, prompt: Find out the day and the number of guests.}
const NodeConversation NodeKind = "conversation"

var (
	talkingFields = catalog.Fields{
		{Key: "start_speaker", Kind: catalog.Choice, Choices: []string{"agent", "user"}, Help: "On the start node: who speaks first."},
		{Key: "tools", Kind: catalog.ToolList, Help: "Tools that the model may call here."},
		{Key: "tool_ids", Kind: catalog.ToolRefs, Label: "Functions that the model may call", Help: "Tools of the flow that the model may call here."},
		{Key: "finetune_conversation_examples", Kind: catalog.Examples, Help: "Sample conversations for the model."},
		{Key: "knowledge_base_ids", Kind: catalog.TextList, Help: "Knowledge bases, offered to the model as search_knowledge_base. The host must handle that tool."},
		{Key: "kb_config", Kind: catalog.Object, Help: "Search settings, passed to the host."},
	}
	talkingSlots = []catalog.Slot{catalog.Else, catalog.Next, catalog.Always}
)

func init() {
	defineNode(NodeConversation, catalog.NodeType{
		Role:   catalog.Talks,
		Line:   catalog.LineInstruction,
		Fields: talkingFields,
		Slots:  talkingSlots,
		Look:   catalog.Look{Label: "Conversation", Icon: "message", Hue: "blue"},
	})
}
