package diff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/testkit"
)

const corpus = "../../../../shared/corpus"

// A sample is a flow, and the tree of its file.
type sample struct {
	name string
	root *document.Node
	flow *flow.Flow
}

func samplesOf(t *testing.T, patterns ...string) (samples []sample) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		testkit.Must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			testkit.Must(t, err)
			name := filepath.Base(path)
			if f, err := flow.Parse(name, content); err == nil {
				samples = append(samples, sample{name, (&document.Reader{File: name}).Parse(content), f})
			}
		}
	}
	// A kind of value is tried in the first flow that has it, so the quickest come first.
	slices.SortStableFunc(samples, func(a, b sample) int { return len(a.root.JSON()) - len(b.root.JSON()) })
	return samples
}

// eachSet runs a test on the project's own flows, which have every type of node and tool, and on the corpus.
func eachSet(t *testing.T, test func(*testing.T, []sample)) {
	t.Run("own", func(t *testing.T) {
		t.Parallel()
		samples := samplesOf(t, "../../../interpreter/testdata/goldens/*/flow.yaml", "../../../examples/*.yaml", "../../../examples/*/*.yaml")
		if len(samples) == 0 {
			t.Fatal("there are no flows")
		}
		test(t, samples)
	})
	t.Run("corpus", func(t *testing.T) {
		t.Parallel()
		samples := samplesOf(t, corpus+"/*.json")
		if len(samples) == 0 {
			testkit.Missing(t, "corpus")
		}
		test(t, samples)
	})
}

func parse(t *testing.T, name, content string) *flow.Flow {
	t.Helper()
	f, err := flow.Parse(name, []byte(content))
	testkit.Must(t, err)
	return f
}

func changesBetween(t *testing.T, before, after *flow.Flow) []Change {
	return newVersions(before, after).changes(t.Context())
}

// brief gives each change as NODE FIELD: OLD -> NEW.
func brief(changes []Change) (lines []string) {
	for _, change := range changes {
		before, _ := json.Marshal(change.Old)
		after, _ := json.Marshal(change.New)
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s: %s -> %s", change.Node, change.Field, before, after)))
	}
	return lines
}

// replaced returns a copy of the tree with one value replaced, or with nil removed.
func replaced(tree, old, with *document.Node) *document.Node {
	if tree == old {
		return with
	}
	changed := &document.Node{Kind: tree.Kind, Text: tree.Text}
	for _, item := range tree.Items {
		if kept := replaced(item, old, with); kept != nil {
			changed.Items = append(changed.Items, kept)
		}
	}
	for _, field := range tree.Fields {
		if kept := replaced(field.Value, old, with); kept != nil {
			changed.Fields = append(changed.Fields, document.Field{Key: field.Key, Value: kept})
		}
	}
	return changed
}

// compiled spells out all that the interpreter reads of a flow. It finds the fields
// by reflection, so it knows of one that package diff does not.
func compiled(f *flow.Flow) string {
	var out bytes.Buffer
	g := graph.Of(f)
	dump(&out, reflect.ValueOf(*g))
	for _, node := range g.Nodes {
		dump(&out, reflect.ValueOf(*node))
	}
	return out.String()
}

var notBehaviour = strings.Fields(`Graph.File Graph.Files Graph.Source Graph.Agent Graph.Siblings Graph.Warnings Graph.Servers Graph.Declared
	Node.File Node.Source Node.Component Edge.Source Tool.Source Tool.Key Server.Source Server.ID EdgeInfo.ID EdgeInfo.Key Output.Pos Pair.Pos`)

func dump(out *bytes.Buffer, value reflect.Value) {
	if value.Kind() == reflect.Pointer && value.IsNil() {
		out.WriteString("nil ")
		return
	}
	switch known := value.Interface().(type) {
	case *graph.Node:
		out.WriteString(known.ID)
		return
	case interface{ Source() string }:
		out.WriteString(known.Source())
		return
	case fmt.Stringer:
		out.WriteString(known.String())
		return
	case map[string]*graph.Node:
		fmt.Fprint(out, slices.Sorted(maps.Keys(known)))
		return
	}
	switch value.Kind() {
	case reflect.Pointer:
		dump(out, value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			dump(out, value.Index(i))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Type().Field(i); field.IsExported() && !slices.Contains(notBehaviour, value.Type().Name()+"."+field.Name) {
				out.WriteString("\n" + field.Name + ": ")
				dump(out, value.Field(i))
			}
		}
	default:
		fmt.Fprint(out, value.Interface(), " ")
	}
}
