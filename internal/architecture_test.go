package internal_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
)

const module = "github.com/callflow/callflow/"

// layers go from the bottom up. A package imports only its own folder's group and
// lower layers. It belongs to the longest entry that its path starts with.
var layers = [][]string{
	{"internal/core/catalog"},
	{"nodes"},
	{"internal/core"},
	{"flow", "globals", "internal/drive/nomodel"},
	{"internal/drive/ahead"},
	{"interpreter"},
	{"internal/drive", "internal/adapter"},
	{"mcpnode", "llm"},
	{"tools"},
	{"internal/verify"},
	{"internal/author", "sim"},
	{"internal/serve"},
	{"internal/testkit"},
	{"examples"},
	{"cmd", "bench"},
}

func groupOf(path string) (group string, layer int) {
	for number, groups := range layers {
		for _, candidate := range groups {
			if strings.HasPrefix(path+"/", candidate+"/") && len(candidate) > len(group) {
				group, layer = candidate, number
			}
		}
	}
	return group, layer
}

// eachGoFile visits the Go files of the repository. Paths are relative to its root.
func eachGoFile(t *testing.T, visit func(name string, file *ast.File, positions *token.FileSet)) {
	root := os.DirFS("..")
	visited := 0
	testkit.Must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules" || entry.IsDir() && len(name) > 1 && name[0] == '.':
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go"):
			return nil
		}
		source, err := fs.ReadFile(root, name)
		testkit.Must(t, err)
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, source, 0)
		testkit.Must(t, err)
		visit(name, file, positions)
		visited++
		return nil
	}))
	if visited == 0 {
		t.Fatal("there are no Go files")
	}
}

func TestImportsPointDown(t *testing.T) {
	eachGoFile(t, func(name string, file *ast.File, _ *token.FileSet) {
		if strings.HasSuffix(name, "_test.go") {
			return
		}
		group, layer := groupOf(path.Dir(name))
		if group == "" {
			t.Errorf("%s is in no layer", name)
		}
		for _, spec := range file.Imports {
			imported, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if other, otherLayer := groupOf(imported); own && other != group && otherLayer >= layer {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
	})
}

func TestAStatementDoesOneThing(t *testing.T) {
	eachGoFile(t, func(_ string, file *ast.File, positions *token.FileSet) {
		checkHeader := func(header ast.Stmt) {
			if assignment, ok := header.(*ast.AssignStmt); header != nil && (!ok || assignment.Tok != token.DEFINE) {
				t.Errorf("%s: give this a line of its own; a header may only declare", positions.Position(header.Pos()))
			}
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch statement := node.(type) {
			case *ast.IfStmt:
				checkHeader(statement.Init)
			case *ast.SwitchStmt:
				checkHeader(statement.Init)
			case *ast.AssignStmt:
				if len(statement.Rhs) > 2 {
					t.Errorf("%s: set these values one at a time", positions.Position(statement.Pos()))
				}
			}
			return true
		})
	})
}
