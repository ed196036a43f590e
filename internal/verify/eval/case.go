// Package eval holds calls between a flow and a simulated caller, and says how
// many of them went as expected. Package scenario plays each call, so tools are only mocked.
package eval

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/verify/analysis"
	"github.com/callflow/callflow/internal/verify/scenario"
	"github.com/callflow/callflow/interpreter"
)

// Suffix ends the name of an eval's file.
const Suffix = ".eval.yaml"

// Defaults and limits.
const (
	DefaultRuns     = 1
	MaxRuns         = 1000
	DefaultParallel = 4
	MaxParallel     = 64

	defaultTurns = 20
	maxTurns     = 500
	maxCriteria  = 100
)

// A Case is one caller, and what is expected of a call with it.
type Case struct {
	// Name is the file's path, and for one of Retell's cases its name after that.
	Name, File string
	// Err says why the case cannot run.
	Err      error
	Warnings flow.Problems

	// stem starts the names of the case's saved runs.
	stem     string
	setting  *scenario.Scenario
	persona  string
	criteria []*document.Node
	maxTurns int
	// runs and minPass are zero where the file gives none.
	runs    int
	minPass float64

	flow  *flow.Flow
	rules *analysis.Observer
}

// Brief returns what the case is for, and who calls, with its secrets masked. Both are empty for a case that cannot run.
func (c *Case) Brief() (description, caller string) {
	if c.Err != nil {
		return "", ""
	}
	session, err := interpreter.NewSession(c.flow, c.setting.Call)
	if err != nil {
		return "", ""
	}
	return session.Redact(c.setting.Description), session.Redact(c.persona)
}

// A Loader reads cases, and loads each of their flows once.
type Loader struct {
	// Flow, if set, replaces the flow that each case names. Retell's cases need it.
	Flow *flow.Flow
	// Rules are checked beside the flow's own.
	Rules *analysis.RulesFile

	suite scenario.Suite
}

var evalName = regexp.MustCompile(`(?i)^[^.].*\.eval\.(ya?ml|json)$`)

// IsFile reports whether a file is named as an eval.
func IsFile(path string) bool { return evalName.MatchString(filepath.Base(path)) }

// Load returns the cases below the paths, in order. A file that cannot be used gives a case with an Err.
func (l *Loader) Load(paths ...string) (cases []*Case, err error) {
	files, err := scenario.FindFiles(paths, func(path string) bool {
		return IsFile(path) || l.Flow != nil && holdsRetellCases(path)
	})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("there is no *%s below %s", Suffix, strings.Join(paths, ", "))
	}
	for _, file := range files {
		cases = append(cases, l.loadFile(file)...)
	}
	return cases, nil
}

// holdsRetellCases looks for a key rather than parse, so that a broken file is reported and not passed over.
func holdsRetellCases(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), ".json") {
		return false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, _ := document.ReadFile(disk.Open, path)
	text, _ := document.Decode(data)
	return bytes.Contains(text, []byte(`"user_prompt"`)) && bytes.Contains(text, []byte(`"metrics"`))
}

func (l *Loader) loadFile(path string) []*Case {
	c := newCase(path)
	data, err := document.ReadFile(disk.Open, path)
	if err != nil {
		c.Err = err
		return []*Case{c}
	}
	r := &document.Reader{File: path}
	root := r.Parse(data)
	sources := retellCasesIn(root)
	switch {
	case root == nil || r.Failed():
	case sources != nil && l.Flow == nil:
		r.Errorf(root.Pos, "no-flow", "these are Retell's test cases, which name no file; give the flow with --flow")
	case sources != nil:
		return l.retellCases(path, root, sources)
	case r.Expect(root, document.Map, "an eval"):
		c.read(r, root, l.Flow == nil)
	}
	c.Err = l.bind(c, r)
	return []*Case{c}
}

func newCase(path string) *Case {
	name := filepath.Base(path)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), ".eval")
	return &Case{Name: path, File: path, stem: stem, maxTurns: defaultTurns}
}

// bind gives a case that r has read its flow, and finds what does not fit before a token is spent.
func (l *Loader) bind(c *Case, r *document.Reader) (err error) {
	if problems := scenario.Errors(r); problems != nil {
		return problems
	}
	c.flow = l.Flow
	if c.flow == nil {
		c.flow, err = l.suite.FlowOf(c.setting)
	}
	if err != nil {
		return err
	}
	c.rules, err = analysis.NewObserver(c.flow, l.Rules)
	if err != nil {
		return err
	}
	if problems := c.setting.CheckNames(c.flow); problems != nil {
		return problems
	}
	c.checkMockNames()
	expect := c.setting.Expect
	if len(c.criteria)+len(expect.Claims) == 0 && expect.Node == nil && expect.Ended == nil && expect.Variables == nil && !c.rules.HasRules() {
		c.warn(c.setting.Start.Pos, "no-expectation", "this case expects nothing, and the flow has no rules")
	}
	return nil
}

// checkMockNames only warns: cases share their mocks, and Retell keeps those of tools that are gone.
func (c *Case) checkMockNames() {
	tools := scenario.ToolsByName(c.flow)
	var r document.Reader
	for _, mocks := range c.setting.Tools {
		if tools[mocks.Name] == nil {
			hint := r.Hint(mocks.Name, slices.Sorted(maps.Keys(tools)))
			c.warn(mocks.Pos, "unknown-tool", "there is a mock for %q, which is not a tool of the flow%s", mocks.Name, hint)
		}
	}
}

func (c *Case) warn(pos document.Pos, code, format string, args ...any) {
	warning := c.problem(pos, code, fmt.Sprintf(format, args...))
	warning.Severity = document.Warning
	c.Warnings = append(c.Warnings, warning)
}

func (c *Case) problem(pos document.Pos, code, message string) flow.Problem {
	return flow.Problem{File: c.File, Line: pos.Line, Column: pos.Column, Severity: document.Error, Code: code, Message: message}
}
