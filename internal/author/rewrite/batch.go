package rewrite

import (
	"slices"
	"strconv"

	"github.com/callflow/callflow/internal/core/document"
)

// A Change is the arguments of one [File.Set].
type Change struct {
	Path  Path
	Value *document.Node
}

// SetAll makes the changes in order. Scalars that take the place of scalars cost one parse between them, and not one each.
// A map under one of the ordered keys also takes the order of its new value, which [File.Set] ignores.
func (f *File) SetAll(changes []Change, ordered ...string) error {
	var swaps []Change
	for _, change := range changes {
		if change.Value == nil {
			break // later paths count the items that are left
		}
		swaps = appendSwaps(swaps, change.Path, change.Path.In(f.Root), change.Value)
	}
	if len(swaps) > 1 && len(swaps) <= maxSteps {
		f.trySwaps(swaps)
	}
	for _, change := range changes {
		if err := f.Set(change.Path, change.Value); err != nil {
			return err
		}
		if err := f.orderWithin(change.Path, change.Value, ordered); err != nil {
			return err
		}
	}
	return nil
}

// appendSwaps finds the scalars that differ where both values have the same shape.
func appendSwaps(swaps []Change, path Path, old, value *document.Node) []Change {
	switch {
	case old == nil || equal(old, value):
	case old.Kind < document.List && value.Kind < document.List:
		swaps = append(swaps, Change{path, value})
	case old.Kind == document.Map:
		for _, field := range value.Fields {
			swaps = appendSwaps(swaps, path.Child(field.Key), old.Get(field.Key), field.Value)
		}
	case len(old.Items) == len(value.Items):
		for i, item := range value.Items {
			swaps = appendSwaps(swaps, path.Child(strconv.Itoa(i)), old.Items[i], item)
		}
	}
	return swaps
}

// trySwaps leaves the file as it is if the swaps cannot be made together, as behind an anchor.
func (f *File) trySwaps(swaps []Change) {
	text, err := newLayout(f.text, f.Root)
	if err != nil {
		return
	}
	want := f.Root
	var splices []splice
	for _, swap := range swaps {
		if _, written := text.entryAt(swap.Path); !written || len(swap.Path) == 0 {
			return
		}
		want, _ = with(want, swap.Path, swap.Value) // the path has a value already
		splices = append(splices, text.splices(text.root, swap.Path, want)...)
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	f.accept(text.spliced(splices), want)
}
