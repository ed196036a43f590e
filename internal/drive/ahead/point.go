// Package ahead stands between a session and its model, and shortens the caller's wait.
//
// The session asks one question at a time. But a step is pure and a session can be
// cloned, so the questions that may come next are known before this one is answered.
// This package answers a choice that changes nothing, folds later questions into the
// present request, and may start other requests beside it. An early answer is used
// only if the session then asks that very question. No clone's effect is ever carried out.
package ahead

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/nodes"
)

// A Point is a session that waits for the model. It never changes.
type Point interface {
	Flow() *graph.Graph
	// Request is the question. The caller must not change it.
	Request() *nodes.ModelRequest
	// Instruction is the part of the question's prompt that is its node's own.
	Instruction() string
	// DependsOnStepsSince reports whether the question would read otherwise had it been put
	// at an earlier point, as when it shows a value that has been extracted since.
	DependsOnStepsSince(earlier Point) bool
	// After steps a clone with a reply.
	After(reply nodes.ModelReply) Outcome
}

// An Outcome is what a reply would lead to.
type Outcome struct {
	// Next is the question that follows, or nil.
	Next Point
	// Move is the key of the first edge that the call takes, or the name of the first
	// tool that it calls, or "".
	Move string
	// Spoke and StartedTool tell what happens before Next is asked.
	Spoke, StartedTool bool
}

type key [sha256.Size]byte

func keyOf(parts ...any) (sum key) {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // requests hold only valid JSON
	hash.Sum(sum[:0])
	return sum
}

// questionOf identifies a request. Several nodes often share a line, such as a goodbye,
// and then one guess serves them all.
func questionOf(p Point) key {
	request := *p.Request()
	if request.Purpose == nodes.PurposeAnnounce {
		request.Node, request.StandIn = "", ""
	}
	return keyOf(request)
}

func asksForValues(request *nodes.ModelRequest) bool {
	return request.Purpose == nodes.PurposeExtract || request.Purpose == nodes.PurposeArguments
}

func calling(function, arguments string) nodes.ModelReply {
	return nodes.ModelReply{Calls: []nodes.FunctionCall{{Name: function, Arguments: arguments}}}
}

// foregone answers a choice whose ways all lead to one node, by the else edge.
func foregone(p Point) (reply nodes.ModelReply, ok bool) {
	request := p.Request()
	otherwise := p.Flow().ByID[request.Node].Else
	if request.Purpose != nodes.PurposeChoose || otherwise == nil {
		return reply, false
	}
	ways, none := request.Functions[:len(request.Functions)-1], request.Functions[len(request.Functions)-1]
	differs := func(way nodes.Function) bool { return way.Kind != nodes.FunctionEdge || way.To != otherwise.To }
	if slices.ContainsFunc(ways, differs) {
		return reply, false
	}
	return calling(none.Name, "{}"), true
}
