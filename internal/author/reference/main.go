// Command reference writes what the table of types in package nodes says into the
// editor schema and the manual. A test fails when either is out of date.
package main

import (
	"log"
	"os"
	"path/filepath"
)

//go:generate go run . ../../..

// A generator returns one file of the repository at root, as it should be.
type generator func(root string) ([]byte, error)

const (
	schemaPath = "schema/flow.schema.json"
	manualPath = "docs/nodes.md"
)

var generators = map[string]generator{schemaPath: editorSchema, manualPath: manual}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go generate ./...")
	}
	root := os.Args[1]
	for path, generate := range generators {
		content, err := generate(root)
		if err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, path), content, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
