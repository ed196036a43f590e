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
		{Key: "knowledge_base_ids", Kind: catalog.TextList, Help: "Knowledge bases to search before each reply."},
		{Key: "kb_config", Kind: catalog.Object, Help: "Search settings, such as top_k."},
		{
			Key: "collect", Kind: catalog.Group, Label: "Collect key presses", Help: "Takes the caller's key presses into a variable.", Parts: collectParts,
			NotInRetell: "set user_dtmf_options on the agent and extract the keys, which its model and its transcript then have",
		},
		{
			Key: "wait_until_heard", Kind: catalog.Switch, Label: "Wait until heard", Default: false,
			Help:        "Take next only once the line has played out. If the caller cuts in, the edges are tried.",
			NotInRetell: "ask a question, and go on by its answer",
		},
	}
	collectParts = catalog.Fields{
		{Key: "into", Kind: catalog.Text, Label: "Into the variable", Help: "The variable that gets the keys.", Required: "collect needs into"},
		{Key: "digits", Kind: catalog.Number, Label: "Digits", Min: 1, Max: 100, Help: "The entry ends at this many keys."},
		{Key: "termination_key", Kind: catalog.Text, Label: "End key", Default: "#", Help: "The entry ends at this key, which is not part of it."},
		{Key: "timeout_ms", Kind: catalog.Number, Label: "Time-out in ms", Default: 5000, Min: 100, Max: 60000, Help: "The entry ends after a pause of this length."},
		{Key: "secret", Kind: catalog.Switch, Label: "Secret", Default: false, Help: "The keys reach tools, and no model, transcript, record or log."},
	}
	talkingSlots = []catalog.Slot{
		catalog.Else, catalog.Next, catalog.Always,
		{
			Kind: catalog.EdgeSilence, Short: "on_silence", Retell: catalog.Absent, Label: "On silence", When: "the reminders are used up",
			NotInRetell: "it hangs up after end_call_after_silence_ms",
		},
		{
			Kind: catalog.EdgeVoicemail, Short: "on_voicemail", Retell: catalog.Absent, Label: "On voicemail", When: "a machine has answered",
			NotInRetell: "set voicemail_option on the agent",
		},
	}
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
