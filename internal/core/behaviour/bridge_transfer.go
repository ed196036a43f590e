package behaviour

import "github.com/callflow/callflow/nodes"

func init() { nodeBehaviours[nodes.NodeBridgeTransfer] = nodeBehaviour{load: loadAction} }
