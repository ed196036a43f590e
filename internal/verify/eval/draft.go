package eval

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// A Draft is an eval that is yet to be written.
type Draft struct {
	Caller string
	Judge  []string
	// Like, if set, lends its variables and its mocks.
	Like *scenario.Scenario
}

// Save writes the eval of a flow that was loaded from a file, unless it could not run.
func (d Draft) Save(path string, f *flow.Flow) error {
	flowPath, err := scenario.PathFrom(filepath.Dir(path), graph.Of(f).File)
	if err != nil {
		return err
	}
	own := document.Texts("caller", strings.TrimSpace(d.Caller))
	if len(d.Judge) > 0 {
		statements := document.ListOf()
		for _, statement := range d.Judge {
			statements.Items = append(statements.Items, document.Text(statement))
		}
		own = own.With("expect", document.Object().With("judge", statements))
	}
	everyMap := func(string, *document.Node) bool { return true }
	text := append(d.setting(flowPath).YAML(), document.YAMLStyle{Block: everyMap}.Write(own)...)
	r := &document.Reader{File: path}
	if root := r.Parse(text); root != nil {
		newCase(path).read(r, root, true)
	}
	if problems := scenario.Errors(r); problems != nil {
		return errors.New(problems[0].Message)
	}
	return disk.Write(path, text, 0o666)
}

// setting leaves out the mocks' arguments and delays, which only a script keeps to.
func (d Draft) setting(flowPath string) *scenario.Scenario {
	setting := &scenario.Scenario{Flow: flowPath}
	if d.Like == nil {
		return setting
	}
	setting.Call, setting.Now = d.Like.Call, d.Like.Now
	for _, tool := range d.Like.Tools {
		mocks := scenario.Mocks{Name: tool.Name}
		for _, mock := range tool.Calls {
			mocks.Calls = append(mocks.Calls, scenario.Mock{Result: mock.Result})
		}
		setting.Tools = append(setting.Tools, mocks)
	}
	return setting
}
