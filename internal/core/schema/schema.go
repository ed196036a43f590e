// Package schema checks and converts tool arguments by their JSON Schema.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/callflow/callflow/internal/core/document"
)

// Schemas for a function without arguments and for one that takes any.
var (
	None = json.RawMessage(`{"type":"object","properties":{}}`)
	Any  = json.RawMessage(`{"type":"object","properties":{},"additionalProperties":true}`)
)

func compile(schema []byte) (*jsonschema.Schema, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	const location = "schema:///parameters"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // no file, no network
	if err := compiler.AddResource(location, value); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if invalid := new(jsonschema.SchemaValidationError); errors.As(err, &invalid) {
		return nil, explain(invalid.Err, false)
	}
	return compiled, err
}

// Compiling takes twenty times as long as validating, and a flow asks about the same few schemas in every call.
var recent, _ = lru.New[string, *jsonschema.Schema](512) // only a size below one is an error

const largestKept = 32 << 10

// compileOnce returns nil for a schema that does not compile.
func compileOnce(schema []byte) *jsonschema.Schema {
	compiled, known := recent.Get(string(schema))
	if known {
		return compiled
	}
	compiled, _ = compile(schema)
	if len(schema) <= largestKept {
		recent.Add(string(schema), compiled)
	}
	return compiled
}

// Check says what is wrong with a schema.
func Check(schema []byte) error {
	_, err := compile(schema)
	return err
}

// Validate says how value breaks the schema. A partial value may lack required
// properties. A schema that does not compile accepts everything.
func Validate(schema []byte, value *document.Node, partial bool) error {
	if value.Kind == document.Map && bytes.Equal(schema, None) {
		return nil // the usual case
	}
	compiled := compileOnce(schema)
	if compiled == nil {
		return nil
	}
	decoded, err := jsonschema.UnmarshalJSON(bytes.NewReader(value.JSON()))
	if err != nil {
		return err
	}
	return explain(compiled.Validate(decoded), partial)
}

// explain flattens a validation error to one line in a stable order.
func explain(err error, partial bool) error {
	var root *jsonschema.ValidationError
	if !errors.As(err, &root) {
		return err
	}
	printer := message.NewPrinter(language.English)
	var faults []string
	for queue := []*jsonschema.ValidationError{root}; len(queue) > 0; queue = queue[1:] {
		fault := queue[0]
		queue = append(queue, fault.Causes...)
		if _, missing := fault.ErrorKind.(*kind.Required); len(fault.Causes) > 0 || missing && partial {
			continue
		}
		if extra, ok := fault.ErrorKind.(*kind.AdditionalProperties); ok {
			slices.Sort(extra.Properties)
		}
		text := fault.ErrorKind.LocalizedString(printer)
		if len(fault.InstanceLocation) > 0 {
			text = fmt.Sprintf("%s: %s", strings.Join(fault.InstanceLocation, "."), text)
		}
		faults = append(faults, text)
	}
	if len(faults) == 0 {
		return nil
	}
	slices.Sort(faults)
	faults = slices.Compact(faults)
	return errors.New(strings.Join(faults[:min(len(faults), 5)], "; "))
}
