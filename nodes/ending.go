package nodes

// The reasons for which a call ends, spelt as Retell does where it has them. A
// host that hangs up may give any other.
const (
	EndedByAgent             = "agent_hangup"
	EndedByUser              = "user_hangup"
	EndedByTransfer          = "call_transfer"
	EndedByAgentSwap         = "agent_swap"
	EndedByBridge            = "transfer_bridged"
	EndedByCancelledTransfer = "transfer_cancelled"
	EndedByInactivity        = "inactivity"
	EndedByMaxDuration       = "max_duration_reached"
	EndedByVoicemail         = "voicemail_reached"
	// EndedByLoop is for a flow that went round without waiting for the caller.
	EndedByLoop = "error_loop"
)
