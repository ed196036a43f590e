package condition_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/jsonpath"
	"github.com/callflow/callflow/internal/core/variables"
)

// section returns the text under a heading of the reference, and the first two
// cells of each example in its table.
func section(t *testing.T, heading string) (text string, rows [][]string) {
	manual, err := os.ReadFile("../../../docs/flows.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ = strings.Cut(string(manual), "\n## "+heading+"\n")
	text, _, _ = strings.Cut(text, "\n#")
	rows = regexp.MustCompile("(?m)^\\| `(.+?)` \\| (true|false|`.+?`) \\|").FindAllStringSubmatch(text, -1)
	if len(rows) < 5 {
		t.Fatalf("%s has only %d examples", heading, len(rows))
	}
	return text, rows
}

func TestManualsConditions(t *testing.T) {
	text, rows := section(t, "Conditions")
	given := map[string]string{}
	for _, pair := range regexp.MustCompile("`([a-z ]+)` is `(.+?)`").FindAllStringSubmatch(text, -1) {
		given[pair[1]] = pair[2]
	}
	values := &variables.Vars{Host: given}
	values.Bind(&variables.Declared{}, scope{})
	for _, row := range rows {
		if when, err := condition.NewWhen(row[1]); err != nil || strconv.FormatBool(when.Holds(values)) != row[2] {
			t.Errorf("%s is not %s (error: %v)", row[1], row[2], err)
		}
	}
}

func TestManualsPaths(t *testing.T) {
	text, rows := section(t, "Paths")
	root, _ := document.ParseJSON([]byte(strings.Split(text, "`")[1]))
	for _, row := range rows {
		if path, err := jsonpath.New(row[1]); err != nil || "`"+path.Find(root).String()+"`" != row[2] {
			t.Errorf("%s does not give %s (error: %v)", row[1], row[2], err)
		}
	}
}
