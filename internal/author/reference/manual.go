package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/doc/comment"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/catalog"
)

const preamble = `# Node and tool types

<!-- go generate ./... writes this page from package nodes. -->

Any node may have the fields and edges that [Flows](flows.md#nodes) describes, and any tool
[the fields of every tool](flows.md#tools). This page has what each type adds. [Tools](tools.md) and [MCP](mcp.md) say
how calls are sent.
`

// An entry is one type's part of the manual.
type entry struct {
	name   string
	doc    *comment.Doc
	fields catalog.Fields
	slots  []catalog.Slot
}

func manual(root string) ([]byte, error) {
	comments, err := docComments(filepath.Join(root, "nodes"))
	if err != nil {
		return nil, err
	}
	var nodeEntries, toolEntries []entry
	for _, of := range catalog.Nodes() {
		nodeEntries = append(nodeEntries, entry{of.Name, comments[kind{"NodeKind", of.Name}], of.OwnFields(), of.Slots})
	}
	for _, of := range catalog.Tools() {
		toolEntries = append(toolEntries, entry{of.Name, comments[kind{"ToolKind", of.Name}], of.Fields, nil})
	}
	for _, e := range slices.Concat(nodeEntries, toolEntries) {
		if e.doc == nil {
			return nil, fmt.Errorf("the type %s needs a constant with a doc comment in package nodes", e.name)
		}
	}
	page := bytes.NewBufferString(preamble)
	writeIndex(page, "node", nodeEntries)
	writeIndex(page, "tool", toolEntries)
	for _, e := range nodeEntries {
		writeEntry(page, "node", e)
	}
	for _, e := range toolEntries {
		writeEntry(page, "tool", e)
	}
	return page.Bytes(), nil
}

// A kind is a constant's Go type and its value.
type kind struct{ goType, value string }

// docComments returns the comment of each typed string constant, without the constant's name at its start.
func docComments(folder string) (map[kind]*comment.Doc, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		return nil, err
	}
	comments := map[kind]*comment.Doc{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			constant, ok := declaration.(*ast.GenDecl)
			if !ok || constant.Tok != token.CONST || constant.Doc == nil {
				continue
			}
			spec := constant.Specs[0].(*ast.ValueSpec)
			key := kind{types.ExprString(spec.Type), strings.Trim(types.ExprString(spec.Values[0]), `"`)}
			comments[key] = new(comment.Parser).Parse(strings.TrimPrefix(constant.Doc.Text(), spec.Names[0].Name+" "))
		}
	}
	return comments, nil
}

// codeWord matches the words that are surely a file's keys.
var codeWord = regexp.MustCompile(`\b[a-z]+(_[a-z]+)+\b|\bError:|\bID\.json\b|\{\w+: …\}|\bitems\[0\]\.id\b`)

func prose(text string) string { return codeWord.ReplaceAllString(text, "`$0`") }

func textOf(block comment.Block) string {
	printer := comment.Printer{TextWidth: -1}
	return prose(strings.TrimSpace(string(printer.Text(&comment.Doc{Content: []comment.Block{block}}))))
}

func writeIndex(page *bytes.Buffer, what string, entries []entry) {
	fmt.Fprintf(page, "\n| %s `type` | |\n|---|---|\n", what)
	for _, e := range entries {
		sentence, _, _ := strings.Cut(textOf(e.doc.Content[0]), ". ")
		fmt.Fprintf(page, "| [`%s`](#%[1]s-%s) | %s |\n", e.name, what, strings.TrimSuffix(sentence, "."))
	}
}

func writeEntry(page *bytes.Buffer, what string, e entry) {
	fmt.Fprintf(page, "\n## `%s` %s\n", e.name, what)
	for i, block := range e.doc.Content {
		if example, ok := block.(*comment.Code); ok {
			fmt.Fprintf(page, "\n```yaml\n%s```\n", example.Text)
		} else if i == 0 {
			fmt.Fprintf(page, "\nThis %s %s\n", what, textOf(block))
		} else {
			fmt.Fprintf(page, "\n%s\n", textOf(block))
		}
	}
	if len(e.fields) > 0 {
		fmt.Fprint(page, "\n| field | meaning | default |\n|---|---|---|\n")
	}
	for _, field := range e.fields {
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", field.Key, meaningOf(field), defaultOf(field))
		if field.Kind != catalog.Group {
			continue
		}
		for _, part := range field.Parts {
			fmt.Fprintf(page, "| `%s.%s` | %s | %s |\n", field.Key, part.Key, meaningOf(part), defaultOf(part))
		}
	}
	var slots []string
	for _, slot := range e.slots {
		slots = append(slots, fmt.Sprintf("`%s` (%s)", strings.Join(slot.Keys(), "` or `"), slot.When))
	}
	if slots != nil {
		fmt.Fprintf(page, "\nUsual edges: %s.\n", strings.Join(slots, ", "))
	}
}

func meaningOf(field catalog.Field) string {
	meaning := prose(field.Help)
	if field.Choices != nil {
		meaning += " One of `" + strings.Join(field.Choices, "`, `") + "`."
	}
	if field.Max > 0 {
		meaning += fmt.Sprintf(" From %d to %d.", field.Min, field.Max)
	}
	return meaning
}

func defaultOf(field catalog.Field) string {
	switch {
	case field.Required != "":
		return "required"
	case field.Default != nil:
		return fmt.Sprintf("`%v`", field.Default)
	default:
		return ""
	}
}
