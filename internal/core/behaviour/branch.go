package behaviour

import "github.com/callflow/callflow/nodes"

// A branch has nothing but its edges, which the interpreter tries at any node that does not wait.
func init() { nodeBehaviours[nodes.NodeBranch] = nodeBehaviour{load: loadSilent} }
