package diff

import (
	"cmp"

	"github.com/callflow/callflow/internal/core/document"
)

// A reading turns one map of a file into a record. Whatever nobody takes from it
// ends up in the record all the same, so no field is left out by being unknown.
type reading struct {
	*part
	source *document.Node
	taken  map[string]bool
}

// read starts a record from a map, which may be nil. The author's notes are left out.
func read(key string, source *document.Node) *reading {
	r := &reading{part: group(record, key), source: cmp.Or(source, document.Object()), taken: map[string]bool{}}
	for _, field := range r.source.Fields {
		r.taken[field.Key] = document.Known(field.Key, nil)
	}
	return r
}

// take returns a value that the caller will describe.
func (r *reading) take(key string) *document.Node {
	r.skip(key)
	return r.source.Get(key)
}

// skip leaves out fields that have no effect, or that are described from the compiled flow.
func (r *reading) skip(keys ...string) {
	for _, key := range keys {
		r.taken[key] = true
	}
}

// rest adds all that was not taken, and returns the record. usual holds the defaults, and may be nil.
func (r *reading) rest(usual *document.Node) *part {
	for _, field := range lastOfEach(r.source) {
		if !r.taken[field.Key] && field.Value.Kind != document.Null {
			r.skip(field.Key)
			r.add(setting(field.Key, field.Value, usual.Get(field.Key)))
		}
	}
	for _, field := range lastOfEach(usual) {
		if !r.taken[field.Key] {
			r.add(setting(field.Key, nil, field.Value))
		}
	}
	return r.part
}
