package diff

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/author/convert"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

var everyValue = flag.Bool("every-value", false, "edit every value of the flows, and not one of each kind")

// A spot is one value of a file. Its path names the keys above it and the types of their maps.
type spot struct {
	value *document.Node
	path  string
	above []*document.Node
}

// incidental is what makes two paths differ that lead to the same kind of value.
var incidental = regexp.MustCompile(`\.conversationFlow|\.retellLlmData|^\[\]|(properties|variables|headers|metadata)\.[^.(]+|(?:\(\w+\))(\.(?:\w*edges?|display_position|name|id)\b)`)

// eachSpot visits one value of each path in a set of flows, but for the unused components.
func eachSpot(samples []sample, visit func(sample, spot)) {
	seen := map[string]bool{}
	for _, s := range samples {
		var walk func(at spot)
		walk = func(at spot) {
			if strings.HasSuffix(at.path, "components[]") && !isUsed(s.flow, at.value) {
				return
			}
			if kind := incidental.ReplaceAllString(at.path, "$1$2"); !seen[kind] || *everyValue {
				seen[kind] = true
				visit(s, at)
			}
			above := append(slices.Clip(at.above), at.value)
			for _, item := range at.value.Items {
				walk(spot{item, at.path + "[]", above})
			}
			for _, field := range at.value.Fields {
				path := at.path
				if of := at.value.Get("type"); of != nil && of.Kind == document.String {
					path += "(" + of.Text + ")"
				}
				walk(spot{field.Value, path + "." + field.Key, above})
			}
		}
		walk(spot{value: s.root})
	}
}

func isUsed(f *flow.Flow, component *document.Node) bool {
	return slices.ContainsFunc(graph.Of(f).Nodes, func(node *graph.Node) bool {
		return slices.ContainsFunc(itemsOf(component.Get("nodes")), func(inner *document.Node) bool { return inner.Pos == node.Source.Pos })
	})
}

func (s sample) with(old, value *document.Node) (*flow.Flow, error) {
	return flow.Parse(s.name, replaced(s.root, old, value).JSON())
}

var (
	choices = map[string][]string{
		"operator": {"!=", "==", "||", "&&"}, "start_speaker": {"user", "agent"}, "method": {"PUT", "GET"},
		"type": {"static_text", "prompt", "string", "number"}, "execution_message_type": {"static_text", "prompt"},
		"when": {"edited"}, "equation": {"{{edited}} exists"},
	}
	namesNode = regexp.MustCompile(`^(to|else|next|always|on_error|\w+_node_id|destination_state_name|starting_state)$`)
)

// otherValues returns what may stand in a value's place. The first that loads is used.
func otherValues(s sample, at spot) (others []*document.Node) {
	value := at.value
	switch value.Kind {
	case document.Bool:
		return []*document.Node{document.Scalar(strconv.FormatBool(value.Text != "true"))}
	case document.Number:
		number, _ := strconv.ParseFloat(value.Text, 64)
		return []*document.Node{document.Scalar(strconv.FormatFloat(number+1, 'f', -1, 64))}
	case document.String:
		key := at.path[strings.LastIndex(at.path, ".")+1:]
		texts := append(slices.Clone(choices[key]), value.Text+"2")
		if namesNode.MatchString(key) {
			texts = nil
			for _, node := range graph.Of(s.flow).Nodes {
				texts = append(texts, localID(node))
			}
		}
		for _, other := range slices.DeleteFunc(texts, func(other string) bool { return other == value.Text }) {
			others = append(others, document.Text(other))
		}
	default:
	}
	return others
}

// noChange gives, for the paths at which an edit may be no change, the reason.
var noChange = map[string]*regexp.Regexp{
	"the editor's layout": regexp.MustCompile(`\.(display_position|begin_tag_display_position|notes|layout)\b`),
	"a note":              regexp.MustCompile(`\.(_|x-)`),
	"a label of the file": regexp.MustCompile(`^(\[\])?(\.conversationFlow|\.retellLlmData)?\.(name|description|\w+_timestamp|\w*version\w*|is_published|` +
		`conversation_flow_id|llm_id|agent_id|agent_name|response_engine.*|\$schema)$`),
	"a label of a component": regexp.MustCompile(`components\[\]\.(name|id|\w+_timestamp|conversation_flow_component_id|org_id|linked_\w+\[\])$`),
	"an id":                  regexp.MustCompile(`(edges\[\]|edge|conditions\[\]|examples\[\]|mcps\[\]|\.else|\.next|\.on_error|\.always)\.id$|tools\[\].*\.tool_id$`),
	"a label of an edge":     regexp.MustCompile(`edge\.(transition_)?condition|edges\[\]\.(condition|label)$`),
	"a hint for the editor":  regexp.MustCompile(`\.(tool_type|component_type|parameter_type|user_modified_timestamp)$`),
}

// mayBeInert are the paths at which the loader may make nothing of a value, such as
// the condition of an edge that leads nowhere. The compiled flow must show that.
var mayBeInert = regexp.MustCompile(`\.edges\[\]|_edge\b|\.instruction|\.(start_speaker|speak_during_execution|type|operator|right|tool_ids\[\]|model_choice.*)$`)

// manyChanges are the values that others depend on: an id that is referred to, and a type. A secret's name goes as another comes.
var manyChanges = regexp.MustCompile(`\.(secrets|not_secret)\[\]$|\.(type|tool_id|component_id|conversation_flow_component_id)$|(mcps|components)\[\]\.(id|name)$|tools\[\](\(\w+\))?\.name$`)

func TestEachEditedValueIsOneChange(t *testing.T) {
	eachSet(t, func(t *testing.T, samples []sample) {
		edited, shown := 0, 0
		eachSpot(samples, func(s sample, at spot) {
			for _, other := range otherValues(s, at) {
				after, err := s.with(at.value, other)
				if err != nil {
					continue
				}
				edited++
				changes := changesBetween(t, s.flow, after)
				if len(changes) > 0 {
					shown++
				}
				if !isExpected(s, at, after, changes) {
					t.Errorf("%s:%d: %s set to %.40q gives %d changes: %.300q", s.name, at.value.Pos.Line, at.path, other, len(changes), brief(changes))
				}
				return
			}
		})
		t.Logf("%d edits, of which %d are shown", edited, shown)
	})
}

func isExpected(s sample, at spot, after *flow.Flow, changes []Change) bool {
	switch len(changes) {
	case 1:
		return true
	case 0:
		explained := mayBeInert.MatchString(at.path)
		for _, paths := range noChange {
			explained = explained || paths.MatchString(at.path)
		}
		return explained && compiled(after) == compiled(s.flow)
	default:
		return manyChanges.MatchString(at.path)
	}
}

// This holds the tables of defaults against the loader.
func TestARemovedValueIsAChangeIfTheLoaderMindsIt(t *testing.T) {
	eachSet(t, func(t *testing.T, samples []sample) {
		eachSpot(samples, func(s sample, at spot) {
			if at.value == s.root {
				return
			}
			after, err := s.with(at.value, nil)
			if err == nil && len(changesBetween(t, s.flow, after)) == 0 && !sameUse.MatchString(at.path) && compiled(after) != compiled(s.flow) {
				t.Errorf("%s:%d: removing %s (%.40s) is no change", s.name, at.value.Pos.Line, at.path, at.value)
			}
		})
	})
}

// sameUse are the values that compile differently when absent, and do the same:
// defaults that are passed to the host, and what says nothing in a schema.
var sameUse = regexp.MustCompile(`\.(interruption_sensitivity|voice_speed|responsiveness|ignore_e164_validation|delay_ms|post_call_analysis_setting|` +
	`keep_current_\w+|webhook_setting|transfer_option(\(cold_transfer\)\.type)?)$|\(subagent\)\.type$|` +
	`parameters(\(object\)\.(type|properties|required|.*description))?$`)

func TestAFieldThatNobodyKnowsIsAChange(t *testing.T) {
	eachSet(t, func(t *testing.T, samples []sample) {
		eachSpot(samples, func(s sample, at spot) {
			isLayout := noChange["the editor's layout"].MatchString(at.path) || noChange["a note"].MatchString(at.path)
			if at.value.Kind != document.Map || isLayout || strings.Contains(at.path, "response_engine") {
				return
			}
			after, err := s.with(at.value, at.value.With("from_the_future", document.Text("on")))
			if err != nil {
				return
			}
			leadsNowhere := strings.Contains(at.path, "edge") && !slices.ContainsFunc(append(at.above, at.value), func(edge *document.Node) bool {
				return cmp.Or(edge.Get("to"), edge.Get("destination_node_id"), edge.Get("destination_state_name")).String() != ""
			})
			changes := brief(changesBetween(t, s.flow, after))
			if !leadsNowhere && (len(changes) != 1 || !strings.Contains(changes[0], "from_the_future")) {
				t.Errorf("%s:%d: a new field in %s gives %.300q", s.name, at.value.Pos.Line, at.path, changes)
			}
		})
	})
}

func TestAConversionIsNoChange(t *testing.T) {
	eachSet(t, func(t *testing.T, samples []sample) {
		for _, s := range samples {
			long, _ := convert.ToJSON(s.flow)
			asJSON, asYAML := parse(t, "a.json", string(long)), parse(t, "a.yaml", string(convert.ToYAML(s.flow)))
			back, _ := convert.ToJSON(asYAML)
			for _, other := range []*flow.Flow{asJSON, asYAML, parse(t, "b.json", string(back)), parse(t, "b.yaml", string(convert.ToYAML(asJSON)))} {
				if changes := append(changesBetween(t, s.flow, other), changesBetween(t, other, s.flow)...); len(changes) > 0 {
					t.Errorf("%s against %s: %.200q", s.name, graph.Of(other).File, brief(changes))
				}
			}
		}
	})
}

func TestAnOrderWithoutEffectIsNoChange(t *testing.T) {
	lists := strings.Fields(`tools tool_ids general_tools mcps components variables required enum equations choices
		finetune_transition_examples finetune_conversation_examples rules`)
	eachSet(t, func(t *testing.T, samples []sample) {
		random := rand.New(rand.NewPCG(1, 2))
		var shuffled func(owner *document.Node, key string, tree *document.Node) *document.Node
		shuffled = func(owner *document.Node, key string, tree *document.Node) *document.Node {
			mixed := &document.Node{Kind: tree.Kind, Text: tree.Text}
			for _, item := range tree.Items {
				mixed.Items = append(mixed.Items, shuffled(tree, "", item))
			}
			for _, field := range tree.Fields {
				mixed.Fields = append(mixed.Fields, document.Field{Key: field.Key, Value: shuffled(tree, field.Key, field.Value)})
			}
			if assigns := key == "set" || key == "compute" || tree.HasAny("set", "compute"); !assigns {
				random.Shuffle(len(mixed.Fields), func(i, j int) { mixed.Fields[i], mixed.Fields[j] = mixed.Fields[j], mixed.Fields[i] })
			}
			onlyPrompts := key == "edges" && !strings.Contains(tree.String(), `"equation"`) && !strings.Contains(tree.String(), `"when"`)
			hasStart := (key == "nodes" || key == "states") && owner.HasAny("start_node_id", "starting_state")
			if onlyPrompts || hasStart || slices.Contains(lists, key) {
				random.Shuffle(len(mixed.Items), func(i, j int) { mixed.Items[i], mixed.Items[j] = mixed.Items[j], mixed.Items[i] })
			}
			return mixed
		}
		for _, s := range samples {
			if changes := changesBetween(t, s.flow, parse(t, s.name, string(shuffled(nil, "", s.root).JSON()))); len(changes) > 0 {
				t.Errorf("%s: %.200q", s.name, brief(changes))
			}
		}
	})
}
