package document

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/core/spell"
)

// Severities of a problem.
const (
	Error   = "error"
	Warning = "warning"
)

// MaxProblems bounds the problems of each severity that one file reports.
const MaxProblems = 500

// A Problem is one located fault. It has the fields of flow.Problem.
type Problem struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Node     string `json:"node"`
	Message  string `json:"message"`

	NodeName  string `json:"node_name,omitempty"`
	Component string `json:"component,omitempty"`
}

func (p Problem) String() string {
	var names []string
	if p.NodeName != "" {
		names = append(names, strconv.Quote(p.NodeName))
	}
	if p.Component != "" {
		names = append(names, "in "+strconv.Quote(p.Component))
	}
	node := ""
	if len(names) > 0 {
		node = fmt.Sprintf("node %q (%s): ", p.Node, strings.Join(names, " "))
	} else if p.Node != "" {
		node = fmt.Sprintf("node %q: ", p.Node)
	}
	return fmt.Sprintf("%s:%d:%d: %s: %s%s", p.File, p.Line, p.Column, p.Severity, node, p.Message)
}

// A Reader takes typed values out of a tree and collects what is wrong with
// them, so that one pass finds every problem. Its getters take the map and the
// key; an absent value gives the zero or the fallback and no problem.
type Reader struct {
	File string
	// Node is the id of the flow node being read, which problems name.
	Node string

	problems []Problem
	counts   map[string]int
	seen     map[Problem]bool
	compared int
}

// Errorf reports something that cannot run.
func (r *Reader) Errorf(pos Pos, code, format string, args ...any) {
	r.report(pos, Error, code, fmt.Sprintf(format, args...))
}

// Warnf reports something that runs, but may not be what was meant.
func (r *Reader) Warnf(pos Pos, code, format string, args ...any) {
	r.report(pos, Warning, code, fmt.Sprintf(format, args...))
}

func (r *Reader) report(pos Pos, severity, code, message string) {
	if r.seen == nil {
		r.seen, r.counts = map[Problem]bool{}, map[string]int{}
	}
	problem := Problem{File: r.File, Line: max(pos.Line, 1), Column: max(pos.Column, 1), Severity: severity, Code: code, Message: message}
	// A component or an alias is read once for each use, but is reported once.
	// A value that YAML misread has been reported, and the rest follows from that.
	misread := Problem{File: problem.File, Line: problem.Line, Column: problem.Column}
	if r.seen[problem] || r.seen[misread] || r.counts[severity] > MaxProblems {
		return
	}
	r.seen[problem] = true
	r.seen[misread] = code == "syntax"
	problem.Node = r.Node
	r.counts[severity]++
	if r.counts[severity] > MaxProblems {
		problem.Code = "too-many"
		problem.Message = fmt.Sprintf("more than %d %ss; the rest are not listed", MaxProblems, severity)
	}
	r.problems = append(r.problems, problem)
}

// Errors counts those reported so far.
func (r *Reader) Errors() int { return r.counts[Error] }

// hintBudget is how many candidates one file's hints may look at in all.
const hintBudget = 500_000

// Hint is spell.Hint within a budget, so that a large broken file does not cost
// quadratic time.
func (r *Reader) Hint(word string, candidates []string) string {
	r.compared += len(candidates)
	if r.compared > hintBudget {
		return ""
	}
	return spell.Hint(word, candidates)
}

// Failed reports whether any error was found.
func (r *Reader) Failed() bool { return r.counts[Error] > 0 }

// Problems returns what was found, in the order of the file.
func (r *Reader) Problems() []Problem {
	slices.SortStableFunc(r.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return r.problems
}

// Expect reports whether value is of the kind, and names what in an error if not.
func (r *Reader) Expect(value *Node, kind Kind, what string) bool {
	if value != nil && value.Kind != kind {
		r.Errorf(value.Pos, "wrong-type", "%s is %v, but must be %v", what, value.Kind, kind)
	}
	return value != nil && value.Kind == kind
}

// Text returns any scalar, as it was spelt.
func (r *Reader) Text(in *Node, key string) string {
	value := in.Get(key)
	if value != nil && value.Kind >= List {
		r.Expect(value, String, key)
		return ""
	}
	return value.String()
}

// Required is Text for a value that must be there and not be blank.
func (r *Reader) Required(in *Node, key, owner string) string {
	if strings.TrimSpace(in.Get(key).String()) == "" {
		r.Errorf(in.Pos, "missing-field", "%s needs %s", owner, key)
	}
	return r.Text(in, key)
}

// OneOf returns one of the choices, or "" if the key is absent or wrong.
func (r *Reader) OneOf(in *Node, key string, choices ...string) string {
	text := r.Text(in, key)
	if text == "" || slices.Contains(choices, text) {
		return text
	}
	r.Errorf(in.Get(key).Pos, "bad-value", "%s is %q, but must be one of %s%s", key, text, strings.Join(choices, ", "), r.Hint(text, choices))
	return ""
}

// Bool returns a switch, in any of YAML's spellings.
func (r *Reader) Bool(in *Node, key string, fallback bool) bool {
	switch text := r.Text(in, key); strings.ToLower(text) {
	case "":
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	default:
		r.Errorf(in.Get(key).Pos, "wrong-type", "%s is %q, but must be true or false", key, text)
	}
	return fallback
}

// Float returns a number, or nil.
func (r *Reader) Float(in *Node, key string) *float64 {
	text := r.Text(in, key)
	if text == "" {
		return nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		r.Errorf(in.Get(key).Pos, "wrong-type", "%s is %q, but must be a number", key, text)
		return nil
	}
	return &number
}

// Int returns a number between low and high. One outside them is moved to the
// nearer bound, with a warning.
func (r *Reader) Int(in *Node, key string, fallback, low, high int) int {
	number := r.Float(in, key)
	if number == nil {
		return fallback
	}
	bounded := min(max(*number, float64(low)), float64(high))
	if bounded != *number {
		r.Warnf(in.Get(key).Pos, "out-of-range", "%s is %s, but must be from %d to %d; using %d", key, in.Get(key), low, high, int(bounded))
	}
	return int(bounded)
}

// Map returns a map, or nil. An empty list, which some exporters write for an
// empty map, counts as absent.
func (r *Reader) Map(in *Node, key string) *Node {
	value := in.Get(key)
	if value != nil && value.Kind == List && len(value.Items) == 0 || !r.Expect(value, Map, key) {
		return nil
	}
	return value
}

// Fields returns the entries of a map that are not null.
func (r *Reader) Fields(in *Node, key string) []Field {
	if value := r.Map(in, key); value != nil {
		return value.Filter(func(field Field) bool { return field.Value.Kind != Null }).Fields
	}
	return nil
}

// List returns the items of a list.
func (r *Reader) List(in *Node, key string) []*Node {
	if value := in.Get(key); r.Expect(value, List, key) {
		return value.Items
	}
	return nil
}

// Texts returns the items of a list as they were spelt.
func (r *Reader) Texts(in *Node, key string) (texts []string) {
	for _, item := range r.List(in, key) {
		texts = append(texts, item.String())
	}
	return texts
}

// Maps returns the items of a list of maps.
func (r *Reader) Maps(in *Node, key string) []*Node {
	var maps []*Node
	for _, item := range r.List(in, key) {
		if r.Expect(item, Map, "an entry of "+key) {
			maps = append(maps, item)
		}
	}
	return maps
}

// Unknown calls report for each key of the map that is not known.
func (r *Reader) Unknown(in *Node, known []string, report func(pos Pos, code, format string, args ...any)) {
	if in == nil {
		return
	}
	for _, field := range in.Fields {
		if !Known(field.Key, known) {
			report(field.Pos, "unknown-field", "unknown field %q%s", field.Key, r.Hint(field.Key, known))
		}
	}
}

// Known reports whether key is among known, or is the author's own note: one
// that starts with _ or x-.
func Known(key string, known []string) bool {
	return slices.Contains(known, key) || strings.HasPrefix(key, "_") || strings.HasPrefix(key, "x-")
}
