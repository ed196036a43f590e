package amend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
	"github.com/callflow/callflow/interpreter"
)

// mend returns the edit that takes a failure away.
func (a *amender) mend(ctx context.Context, failure flow.Problem) (change edit, mendable bool) {
	path := pathAt(a.file.Root, failure)
	if len(path) < 2 || a.Call.Session == nil {
		return edit{}, false
	}
	switch failure.Code {
	case "unexpected":
		return a.expectation(path)
	case "unused-turn":
		return a.dropFrom(path, fmt.Sprintf("The call ends before %s, which is dropped with all after it.", placeOf(path))), true
	case "unused-mock":
		return a.dropFrom(path, fmt.Sprintf("The unused mocks of %s are dropped.", path[1])), true
	case "unused-step":
		return dropStep(path), true
	case "not-on-offer":
		return a.choice(ctx, path)
	case "wrong-arguments":
		return a.arguments(path, failure), true
	default:
		return edit{}, false
	}
}

// pathAt returns the path of the innermost value or key that begins where the problem is.
func pathAt(node *document.Node, problem flow.Problem) rewrite.Path {
	isHere := func(pos document.Pos) bool { return pos.Line == problem.Line && pos.Column == problem.Column }
	for i, item := range node.Items {
		if path := pathAt(item, problem); path != nil || isHere(item.Pos) {
			return slices.Insert(path, 0, strconv.Itoa(i))
		}
	}
	for _, field := range node.Fields {
		// A variable's failure is at its key, where any map that it opens begins too.
		if field.Key == "variables" && problem.Code == "unexpected" {
			if at := slices.IndexFunc(field.Value.Fields, func(variable document.Field) bool { return isHere(variable.Pos) }); at >= 0 {
				return rewrite.Path{field.Key, field.Value.Fields[at].Key}
			}
		}
		if path := pathAt(field.Value, problem); path != nil || isHere(field.Value.Pos) {
			return slices.Insert(path, 0, field.Key)
		}
	}
	return nil
}

// placeOf names the turn that a path leads into.
func placeOf(path rewrite.Path) string {
	if index, err := strconv.Atoi(path[1]); err == nil && path[0] == "turns" {
		return fmt.Sprintf("turn %d", index+1)
	}
	return "the start"
}

// expectation sets what is expected of the call's last state to what it is.
func (a *amender) expectation(path rewrite.Path) (change edit, mendable bool) {
	session, old := a.Call.Session, path.In(a.file.Root)
	switch {
	case path[1] == "node":
		words := fmt.Sprintf("It expects the call at %s, in place of %s.", a.nameOf(session.Node()), a.nameOf(old.Text))
		return edit{path, document.Text(session.Node()), words}, true
	case path[1] == "ended" && session.Ended() == "":
		return edit{path, document.Scalar("false"), "It no longer expects the call to end."}, true
	case path[1] == "ended":
		return edit{path, document.Text(session.Ended()), fmt.Sprintf("It expects the call to end by %s.", session.Ended())}, true
	case path[1] != "variables" || len(path) != 3:
		return edit{}, false
	}
	if value, set := session.Variables()[path[2]]; set {
		return edit{path, document.Text(value), fmt.Sprintf("It expects %s to be %q.", path[2], value)}, true
	}
	return edit{path, nil, fmt.Sprintf("It no longer expects %s to be set.", path[2])}, true
}

func (a *amender) nameOf(id string) string {
	if node := graph.Of(a.flow).ByID[id]; node != nil {
		return node.Name
	}
	return id
}

// dropFrom removes an item of a list and those after it, or a value that stands alone.
func (a *amender) dropFrom(path rewrite.Path, words string) edit {
	parent := path[:len(path)-1]
	list := parent.In(a.file.Root)
	if list.Kind != document.List {
		return edit{path, nil, words}
	}
	index, _ := strconv.Atoi(path[len(path)-1]) // pathAt wrote it
	if index == 0 {
		return edit{parent, nil, words}
	}
	return edit{parent, document.ListOf(list.Items[:index]...), words}
}

func dropStep(path rewrite.Path) edit {
	return edit{path, nil, fmt.Sprintf("An answer of the model in %s is dropped, since it is no longer asked for.", placeOf(path))}
}

// choice takes the edge that has replaced the script's: the only one on offer, or the only one that the rest of the script fits.
func (a *amender) choice(ctx context.Context, step rewrite.Path) (change edit, mendable bool) {
	path := step
	if step.In(a.file.Root).Kind == document.Map {
		path = step.Child("go")
	}
	old := path.In(a.file.Root)
	var edits []edit
	for _, to := range a.Call.Offered {
		if old != nil && path[len(path)-1] == "go" {
			words := fmt.Sprintf("In %s the model picks %s, in place of %s.", placeOf(path), a.nameOf(to), a.nameOf(old.Text))
			edits = append(edits, edit{path, document.Text(to), words})
		}
	}
	if len(edits) == 1 {
		return edits[0], true
	}
	if len(a.Call.Offered) == 0 {
		return dropStep(step), true
	}
	edits = slices.DeleteFunc(edits, func(change edit) bool { return !a.keepsToScript(ctx, change) })
	if len(edits) != 1 {
		return edit{}, false
	}
	return edits[0], true
}

// arguments gives a mock those that were sent. A secret among them cannot be written down, so then it checks none.
func (a *amender) arguments(path rewrite.Path, failure flow.Problem) edit {
	var sent string
	for _, event := range a.Call.Events {
		if event.Kind == interpreter.EventToolCall && strings.HasPrefix(failure.Message, event.Name+" ") {
			sent = event.Text
		}
	}
	value, err := document.ParseJSON([]byte(cmp.Or(sent, "{}")))
	if err != nil || strings.Contains(sent, variables.Mask) {
		return edit{path, nil, fmt.Sprintf("It no longer checks the arguments of %s, which hold a secret.", path[1])}
	}
	return edit{path, value, fmt.Sprintf("It expects %s to be called with %s.", path[1], sent)}
}
