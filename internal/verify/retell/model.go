package retell

import (
	"cmp"
	"context"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/drive"
	"github.com/callflow/callflow/internal/drive/nomodel"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

func (w *follower) answer(_ context.Context, effect interpreter.Effect) (in interpreter.Input, err error) {
	if w.stopped() {
		return in, drive.ErrLater
	}
	w.mark()
	var ready bool
	if effect.Request != nil {
		in.Reply, ready = w.reply(effect.Request)
		in.Reply.Unchecked = true
	} else {
		in.Result, ready = w.result(effect)
	}
	if !ready {
		return in, drive.ErrLater
	}
	return in, nil
}

// reply gives what the call's model did, as far as the log shows it.
func (w *follower) reply(request *nodes.ModelRequest) (_ nodes.ModelReply, ready bool) {
	switch request.Purpose {
	case nodes.PurposeExtract:
		return w.extraction(request.Functions[0])
	case nodes.PurposeArguments:
		return w.arguments(request.Functions[0])
	case nodes.PurposeReply, nodes.PurposeChoose:
		w.skipToDecision(request)
		if _, due := w.dueResult(w.endOfDecision()); due {
			return nodes.ModelReply{}, false
		}
		return w.decide(request), true
	default:
		for len(w.rest) > 0 && w.rest[0].kind == speech {
			w.pass()
		}
		return w.words(), true
	}
}

// words are what the agent said, or silence: the caller may have spoken before it could.
func (w *follower) words() nodes.ModelReply {
	return nodes.ModelReply{Text: cmp.Or(w.stay.unsaid, template.StopSequence)}
}

// skipToDecision passes all up to a call of a tool on offer, a turn that the node waited for, or the end of the visit.
func (w *follower) skipToDecision(request *nodes.ModelRequest) {
	// Where a node can only leave, more words of the caller show no choice to stay, unless the agent answered in between.
	mustLeave := request.Purpose == nodes.PurposeChoose && w.node.Else != nil
	for len(w.rest) > 0 {
		switch it := w.rest[0]; it.kind {
		case invocation:
			if _, offered := w.functionFor(request, it.call); offered {
				return
			}
		case turn:
			waited := !mustLeave || w.node.Talks() && w.stay.answered
			if waited && !w.turnIsEarly() {
				return
			}
		case speech:
		}
		w.pass()
	}
}

func (w *follower) decide(request *nodes.ModelRequest) nodes.ModelReply {
	if len(w.rest) > 0 && w.rest[0].kind == invocation {
		return w.callTools(request)
	}
	if next := w.next(); len(w.rest) == 0 && next != nil {
		if way := w.wayTo(request, next); way.Name != "" {
			return nodes.ModelReply{Text: w.stay.unsaid, Calls: []nodes.FunctionCall{{Name: way.Name, Arguments: w.fitted(way, next.arguments)}}}
		}
	}
	if request.Purpose == nodes.PurposeChoose {
		return nomodel.Reply(request)
	}
	return w.words()
}

// wayTo returns the function on offer that leads to the next visit, or a zero one to choose none.
func (w *follower) wayTo(request *nodes.ModelRequest, next *visit) nodes.Function {
	var direct, jumps []nodes.Function
	for _, function := range request.Functions {
		switch {
		case function.To == "" || !w.leadsTo(w.graph.ByID[function.To], next.node):
		case function.Kind == nodes.FunctionGlobal:
			jumps = append(jumps, function)
		case function.Kind == nodes.FunctionBack && next.via == viaGlobalBack:
			return function
		default:
			direct = append(direct, function)
		}
	}
	if request.Purpose == nodes.PurposeChoose && w.edgeLeadsTo(w.node.Else, next.node) {
		direct = append(direct, nodes.Function{})
	}
	ways := slices.Concat(direct, jumps)
	if next.via == viaGlobal {
		ways = slices.Concat(jumps, direct)
	}
	ways = w.distinct(ways)
	if len(ways) == 0 {
		return w.wayOut(request, next)
	}
	return ways[w.forks.pick(len(ways))]
}

// wayOut leaves a component that the call left, so that a divergence shows at the component's own edges.
func (w *follower) wayOut(request *nodes.ModelRequest, next *visit) nodes.Function {
	for _, function := range request.Functions {
		if next.via != viaGlobal && w.exitsTowards(w.graph.ByID[function.To], next.node) {
			return function
		}
	}
	return nodes.Function{}
}

// distinct keeps one of the ways that leave a session the same. A jump differs from an
// edge to the same node in opening a way back and starting a cool-down.
func (w *follower) distinct(ways []nodes.Function) (kept []nodes.Function) {
	type effect struct {
		to   *graph.Node
		kind nodes.FunctionKind
	}
	seen := map[effect]bool{}
	for _, way := range ways {
		e := effect{to: w.graph.ByID[way.To]}
		if e.to == nil {
			e.to = w.node.Else.Target
		}
		if global := e.to.Global; way.Kind == nodes.FunctionBack || way.Kind == nodes.FunctionGlobal && (len(global.Back) > 0 || global.CoolDown > 0) {
			e.kind = way.Kind
		}
		if !seen[e] {
			kept = append(kept, way)
		}
		seen[e] = true
	}
	return kept
}

// fitted returns the logged arguments, or none if the flow would refuse them: the path is compared, and not they.
func (w *follower) fitted(function nodes.Function, arguments string) string {
	given, err := document.ParseJSON([]byte(arguments))
	if err != nil || given.Kind != document.Map {
		return "{}"
	}
	given = given.Filter(func(field document.Field) bool { return field.Value.Kind != document.Null })
	// What a state is given becomes variables, so a part of it is better than none.
	partial := function.Tool == ""
	fits := func(arguments *document.Node) bool {
		return schema.Validate(function.Parameters, arguments, partial) == nil
	}
	if len(given.Fields) == 0 || fits(given) || fits(schema.Fit(function.Parameters, given)) {
		return given.String()
	}
	if !w.log.call.scrubbed() {
		w.note("the call's arguments for %s do not fit the flow's schema, and are left out", golden.Text(function.Name))
	}
	return "{}"
}
