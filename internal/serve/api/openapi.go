package api

import (
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"regexp"
	"strings"
	"time"
)

// An Enum is a string type with a closed set of values.
type Enum interface{ Values() []string }

type object = map[string]any

var wildcard = regexp.MustCompile(`\{(\w+)\}`)

// OpenAPI describes the routes, from the very types that their handlers use.
func OpenAPI(routes []Route) ([]byte, error) {
	d := describer{schemas: object{}, types: map[string]reflect.Type{}}
	paths := map[string]object{}
	for _, route := range routes {
		if paths[route.Path] == nil {
			paths[route.Path] = object{}
		}
		paths[route.Path][strings.ToLower(route.Method)] = d.operation(route)
	}
	refusal := object{"description": "The request was refused, or failed.", "content": d.content("application/json", reflect.TypeFor[errorResponse]())}
	if d.err != nil {
		return nil, d.err
	}
	document, err := json.MarshalIndent(object{
		"openapi":  "3.1.0",
		"info":     object{"title": "callflow thread API", "version": "1"},
		"security": []object{{"apiKey": []string{}}, {"bearer": []string{}}},
		"paths":    paths,
		"components": object{
			"schemas":    d.schemas,
			"responses":  object{"Error": refusal},
			"parameters": object{"OnBehalfOf": parameter("X-On-Behalf-Of", "header")},
			"securitySchemes": object{
				"apiKey": object{"type": "apiKey", "in": "header", "name": "X-API-Key"},
				"bearer": object{"type": "http", "scheme": "bearer"},
			},
		},
	}, "", "  ")
	return append(document, '\n'), err
}

type describer struct {
	schemas object
	types   map[string]reflect.Type
	err     error
}

func parameter(name, in string) object {
	return object{"name": name, "in": in, "required": in == "path", "schema": object{"type": "string"}}
}

func (d *describer) operation(route Route) object {
	parameters := []object{{"$ref": "#/components/parameters/OnBehalfOf"}}
	for _, match := range wildcard.FindAllStringSubmatch(route.Path, -1) {
		parameters = append(parameters, parameter(match[1], "path"))
	}
	for _, name := range route.Query {
		parameters = append(parameters, parameter(name, "query"))
	}
	media := "application/json"
	if route.Stream {
		media = "text/event-stream"
		parameters = append(parameters, parameter("Last-Event-ID", "header"))
	}
	operation := object{
		"operationId": path.Base(wildcard.ReplaceAllString(route.Path, "")), "summary": route.Summary, "parameters": parameters,
		"responses": object{
			"200":     object{"description": "Done.", "content": d.content(media, route.Response)},
			"default": object{"$ref": "#/components/responses/Error"},
		},
	}
	if route.Request != nil {
		operation["requestBody"] = object{"content": d.content("application/json", route.Request)}
	}
	return operation
}

func (d *describer) content(media string, t reflect.Type) object {
	return object{media: object{"schema": d.schema(t)}}
}

func (d *describer) schema(t reflect.Type) object {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return d.schema(t.Elem())
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t == reflect.TypeFor[json.RawMessage]() || kind == reflect.Interface:
		return object{}
	case t.Implements(reflect.TypeFor[Enum]()):
		return d.named(t, func() object { return object{"type": "string", "enum": reflect.Zero(t).Interface().(Enum).Values()} })
	case kind == reflect.Struct:
		return d.named(t, func() object { return d.fields(t) })
	case kind == reflect.Map:
		return object{"type": "object", "additionalProperties": d.schema(t.Elem())}
	case kind == reflect.Slice:
		return object{"type": "array", "items": d.schema(t.Elem())}
	case kind == reflect.String:
		return object{"type": "string"}
	case kind == reflect.Bool:
		return object{"type": "boolean"}
	case kind == reflect.Float64:
		return object{"type": "number"}
	default:
		return object{"type": "integer"}
	}
}

// named describes a type once, among the components, so that generated clients
// get one class for it.
func (d *describer) named(t reflect.Type, describe func() object) object {
	if t.Name() == "" {
		return describe()
	}
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	if other, seen := d.types[name]; !seen {
		d.types[name] = t
		d.schemas[name] = describe()
	} else if other != t {
		d.err = fmt.Errorf("the types %v and %v would share one name in the OpenAPI document", other, t)
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func (d *describer) fields(t reflect.Type) object {
	properties, required := object{}, []string{}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		property := d.schema(field.Type)
		if description := field.Tag.Get("jsonschema"); description != "" {
			property["description"] = description
		}
		properties[name] = property
		if !strings.Contains(options, "omit") {
			required = append(required, name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}
