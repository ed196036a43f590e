// Package starter makes the files that a new flow begins with.
package starter

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/verify/scenario"
)

// Blank is the least flow that holds a call and has no findings.
const Blank = `global_prompt: You answer the phone. Be brief and friendly.
start_node_id: greet
nodes:
  - id: greet
    prompt: Greet the caller, and ask how you can help.
    edges:
      - {prompt: The caller needs nothing more, to: bye}

  - id: bye
    type: end
    say: Goodbye.
`

// folders has a folder NAME for each example, with NAME.yaml and its tests.
var folders fs.FS

// Offer takes the examples from package examples, which alone can embed them.
func Offer(examples fs.FS) { folders = examples }

// An Example is a flow to start from.
type Example struct {
	Name string `json:"name"`
	// About is the comment that its file opens with.
	About     string `json:"about"`
	Scenarios int    `json:"scenarios"`
}

// Examples lists those on offer, by name.
func Examples() ([]Example, error) {
	examples := []Example{}
	if folders == nil {
		return examples, nil
	}
	entries, err := fs.ReadDir(folders, ".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		text, err := fs.ReadFile(folders, path.Join(name, name+".yaml"))
		if err != nil {
			return nil, err
		}
		first, _, _ := bytes.Cut(text, []byte("\n"))
		scenarios, _ := fs.Glob(folders, path.Join(name, "*"+scenario.Suffix)) // the pattern is valid
		examples = append(examples, Example{name, strings.Trim(string(first), "# \r"), len(scenarios)})
	}
	return examples, nil
}

// CopyAs returns the example's files by name, with the flow in flowFile and its tests leading there.
func (e Example) CopyAs(flowFile string) (map[string][]byte, error) {
	entries, err := fs.ReadDir(folders, e.Name)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		name := entry.Name()
		data, err := fs.ReadFile(folders, path.Join(e.Name, name))
		switch {
		case err != nil:
		case name == e.Name+".yaml":
			name = flowFile
		case path.Ext(name) == ".yaml":
			data, err = withFlow(name, data, flowFile)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files[name] = data
	}
	return files, nil
}

func withFlow(name string, test []byte, flowFile string) ([]byte, error) {
	file, err := rewrite.Open(name, test)
	if err != nil {
		return nil, err
	}
	if err := file.Set(rewrite.Path{"flow"}, document.Text(flowFile)); err != nil {
		return nil, err
	}
	return file.Bytes()
}
