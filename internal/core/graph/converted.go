package graph

// Converting a short flow to Retell's form leaves two marks, so that the
// transcripts of both read the same.
const (
	// MadeUpID starts the id of an edge that had none: MadeUpID, the node's id, a
	// hyphen, and the edge's short key or its number.
	MadeUpID = "callflow-"
	// WhenField holds the `when` that an edge's equations were made from.
	WhenField = "x-when"
)
