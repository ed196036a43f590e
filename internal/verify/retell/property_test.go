package retell_test

import (
	"context"
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/testkit"
	_ "github.com/callflow/callflow/internal/testkit/seedtest"
	"github.com/callflow/callflow/internal/verify/golden"
	"github.com/callflow/callflow/internal/verify/retell"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

// eachFlow checks a property on every real flow that has a path to take, and on the tests' own.
func eachFlow(t *testing.T, property func(*rapid.T, *flow.Flow)) {
	if option := flag.Lookup("rapid.checks"); option.Value.String() == option.DefValue {
		testkit.Must(t, option.Value.Set("10")) // for each of some thirty flows
		t.Cleanup(func() { _ = option.Value.Set(option.DefValue) })
	}
	check := func(name string, f *flow.Flow) {
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(t *rapid.T) { property(t, f) })
		})
	}
	for name, source := range map[string]string{"shop": shop, "desk": desk} {
		check(name, parse(t, source))
	}
	paths, _ := filepath.Glob("../../../../shared/corpus/*.json")
	if len(paths) == 0 {
		testkit.Missing(t, "../shared/corpus")
	}
	for _, path := range append(paths, "../../../../shared/data/large-flow.json") {
		if f, err := flow.Load(path); err == nil && len(graph.Of(f).Nodes) > 1 {
			check(filepath.Base(path), f)
		}
	}
}

func replayWalk(t *rapid.T, w *walker, f *flow.Flow) (*retell.Log, *retell.Result) {
	file, err := retell.Read(w.file())
	if err != nil {
		t.Fatal(err)
	}
	result, err := file.Logs[0].Replay(context.Background(), f)
	if err != nil {
		t.Fatal(err)
	}
	return file.Logs[0], result
}

func pathOf(events []interpreter.Event) (path []string) {
	for _, event := range events {
		if event.Kind == interpreter.EventEntered {
			path = append(path, event.Node)
		}
	}
	return path
}

func TestARandomWalkReplaysTheSameAndSavesAsAScenario(t *testing.T) {
	eachFlow(t, func(t *rapid.T, f *flow.Flow) {
		w := randomWalk(t, f)
		if len(w.entered) < 2 {
			return
		}
		log, result := replayWalk(t, w, f)
		want, got := asLogged(w.graph, pathOf(w.entered)), asLogged(w.graph, pathOf(result.Events))
		if result.Divergence != nil || result.Unjudged != "" || !slices.Equal(got, want) {
			t.Fatalf("%v%s\nwant %v\n%s\n%s", result.Divergence, result.Unjudged, want, golden.Render(f, result.Events), w.file())
		}
		s, err := scenario.FromInputs(f, log.Options(), result.Inputs)
		if err != nil {
			t.Fatal(err)
		}
		played := scenario.Play(context.Background(), f, s, scenario.Options{})
		if played.Err() != nil || !slices.Equal(pathOf(played.Events), pathOf(result.Events)) {
			t.Fatalf("as a scenario: %v\n%s", played.Err(), golden.Diff(golden.Render(f, result.Events), golden.Render(f, played.Events)))
		}
	})
}

// asLogged leaves out what a log may not show: the passages, and which use of a component a node is in.
func asLogged(g *graph.Graph, path []string) (logged []string) {
	for _, id := range path {
		if !isPassage(g.ByID[id]) {
			logged = append(logged, id[strings.LastIndex(id, "/")+1:])
		}
	}
	return logged
}

func isPassage(node *graph.Node) bool { return node.Inward != nil || node.Outward != nil }

// onlyWays returns the edges of a walk that no other way could stand in for.
func onlyWays(w *walker) (edges []*graph.Edge) {
	for _, event := range w.entered {
		from, to := w.graph.ByID[event.Edge.From], w.graph.ByID[event.Node]
		if from == nil || isPassage(to) || to.Global != nil {
			continue
		}
		ways := slices.DeleteFunc(from.Exits(), func(edge *graph.Edge) bool {
			return edge.Target != nil && edge.Target != to && !isPassage(edge.Target)
		})
		if len(ways) == 1 && ways[0].Target == to {
			edges = append(edges, ways[0])
		}
	}
	return edges
}

func rewire(f *flow.Flow, key string, to *graph.Node) *flow.Flow {
	copier := graph.Rewriter{
		Tool: func(tool *graph.Tool) graph.Tool { return *tool },
		Edge: func(edge *graph.Edge) graph.Edge { return *edge },
	}
	g := copier.Rewrite(graph.Of(f))
	for _, node := range g.Nodes {
		for _, edge := range node.Exits() {
			if edge.Key == key {
				edge.To, edge.Target = to.ID, g.ByID[to.ID]
			}
		}
	}
	rewired := new(flow.Flow)
	graph.Set(rewired, g)
	return rewired
}

// looksLike allows for a log that does not show which use of a component the call was in.
func looksLike(node, other *graph.Node) bool {
	return node == other || node != nil && node.Inward != nil && other.Inward != nil && node.Inward.Target.Source == other.Inward.Target.Source
}

func TestARewiredEdgeOnTheWalkIsFound(t *testing.T) {
	found := 0
	eachFlow(t, func(t *rapid.T, f *flow.Flow) {
		w := randomWalk(t, f)
		edges := onlyWays(w)
		if len(edges) == 0 {
			return
		}
		edge := edges[w.pick(len(edges), "edge")]
		others := slices.DeleteFunc(slices.Clone(w.graph.Nodes), func(node *graph.Node) bool {
			return node == edge.Target || node.Parent != edge.Target.Parent || isPassage(node)
		})
		if len(others) == 0 {
			return
		}
		rewired := rewire(f, edge.Key, others[w.pick(len(others), "target")])
		_, result := replayWalk(t, w, rewired)
		if d := result.Divergence; d == nil || !looksLike(w.graph.ByID[d.Node], w.graph.ByID[edge.From]) || d.Why == "" {
			t.Fatalf("%s was rewired: %v%s\n%s\n%s", edge.Key, d, result.Unjudged, golden.Render(rewired, result.Events), w.file())
		}
		found++
	})
	if found == 0 {
		t.Error("no edge was rewired")
	}
	t.Logf("%d rewired edges were found", found)
}
