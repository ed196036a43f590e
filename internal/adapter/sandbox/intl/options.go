package intl

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Options are those that a script has set, each as a string.
type Options map[string]string

// A vocabulary describes the options of one kind of format.
type vocabulary struct {
	// choices has the values that work for each supported option; nil leaves the check to the format.
	choices map[string][]string
	// unsupported are options of the standard that would change the result.
	unsupported []string
}

func (v vocabulary) names() []string {
	return append(slices.Sorted(maps.Keys(v.choices)), v.unsupported...)
}

func (v vocabulary) check(options Options) error {
	supported := slices.Sorted(maps.Keys(v.choices))
	for _, name := range v.unsupported {
		if options.has(name) {
			return rangeError("the option %s is not supported; these are: %s", name, strings.Join(supported, ", "))
		}
	}
	for _, name := range supported {
		choices := v.choices[name]
		if options.has(name) && choices != nil && !slices.Contains(choices, options[name]) {
			return rangeError("%s: %q is not supported; use one of %s", name, options[name], strings.Join(choices, ", "))
		}
	}
	return nil
}

// has reports whether any of the options is set.
func (o Options) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, set := o[name]
		return set
	})
}

// key joins the values as the generator does.
func (o Options) key(names ...string) string {
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = o[name]
	}
	return strings.Join(values, ",")
}

func (o Options) integer(name string, least, most, fallback int) (int, error) {
	if !o.has(name) {
		return fallback, nil
	}
	value, err := strconv.ParseFloat(o[name], 64)
	inRange := value >= float64(least) && value <= float64(most)
	if err != nil || !inRange {
		return 0, rangeError("%s: %q is not a number from %d to %d", name, o[name], least, most)
	}
	return int(value), nil
}
