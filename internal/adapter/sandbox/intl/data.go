package intl

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"fmt"
	"sync"
)

//go:embed data/*.json.gz
var files embed.FS

var loaded sync.Map

// load decodes a file of data once. Callers share the result, and must not change it.
func load[T any](name string) (*T, error) {
	cached, _ := loaded.Load(name)
	if value, ok := cached.(*T); ok {
		return value, nil
	}
	file, err := files.Open("data/" + name + ".json.gz")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	value := new(T)
	if err := json.NewDecoder(text).Decode(value); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	loaded.Store(name, value)
	return value, nil
}
