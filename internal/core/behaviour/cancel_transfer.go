package behaviour

import "github.com/callflow/callflow/nodes"

func init() { nodeBehaviours[nodes.NodeCancelTransfer] = nodeBehaviour{load: loadAction} }
