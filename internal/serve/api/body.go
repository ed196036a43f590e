package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/spell"
)

const (
	// MaxBody is the most bytes in a request's body.
	MaxBody     = 1 << 20
	bodyTimeout = 30 * time.Second
)

// Read decodes a request's body into a struct. No body counts as {}. An unknown
// or repeated field is refused, so that no setting is lost without a word.
func Read(w http.ResponseWriter, r *http.Request, into any) error {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return Errorf(http.StatusRequestEntityTooLarge, "body_too_large", "the body is too large; the limit is %d bytes", MaxBody)
	} else if err != nil {
		return Invalid("the body did not arrive whole")
	}
	_ = control.SetReadDeadline(time.Time{})
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	if !utf8.Valid(body) {
		return Errorf(http.StatusBadRequest, "invalid_json", "the body is not UTF-8")
	}
	root, err := document.ParseJSON(body)
	if err != nil {
		return Errorf(http.StatusBadRequest, "invalid_json", "the body cannot be read: %v", err)
	}
	if err := checkShape(root, reflect.TypeOf(into), ""); err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Invalid("%s cannot be %s", wrong.Field, wrong.Value)
		}
		return Invalid("%v", err)
	}
	return nil
}

var unmarshaler = reflect.TypeFor[json.Unmarshaler]()

// checkShape finds the first place where a value does not fit a type.
func checkShape(value *document.Node, t reflect.Type, path string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if value.Kind == document.Null || t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(unmarshaler) {
		return nil
	}
	if kind, name := jsonKind(t); value.Kind != kind {
		if path == "" {
			path = "the body"
		}
		return Invalid("%s must be %s", path, name)
	}
	for i, item := range value.Items {
		if err := checkShape(item, t.Elem(), path+"["+strconv.Itoa(i)+"]"); err != nil {
			return err
		}
	}
	seen := map[string]bool{}
	for _, field := range value.Fields {
		at := strings.TrimPrefix(path+"."+field.Key, ".")
		if seen[field.Key] {
			return Invalid("%.200s is given twice", at)
		}
		seen[field.Key] = true
		member, names := memberOf(t, field.Key)
		if member == nil {
			return Invalid("unknown field %.200q%s", at, spell.Hint(field.Key, names))
		}
		if err := checkShape(field.Value, member, at); err != nil {
			return err
		}
	}
	return nil
}

func jsonKind(t reflect.Type) (document.Kind, string) {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return document.Map, "an object"
	case reflect.Slice:
		return document.List, "an array"
	case reflect.String:
		return document.String, "a string"
	case reflect.Bool:
		return document.Bool, "true or false"
	default:
		return document.Number, "a number"
	}
}

// memberOf returns the type of a map's values or of a struct's field. For a
// field that does not exist it returns the names of those that do.
func memberOf(t reflect.Type, key string) (member reflect.Type, names []string) {
	if t.Kind() == reflect.Map {
		return t.Elem(), nil
	}
	for _, field := range reflect.VisibleFields(t) {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name {
		case "", "-":
		case key:
			return field.Type, nil
		default:
			names = append(names, name)
		}
	}
	return nil, names
}
