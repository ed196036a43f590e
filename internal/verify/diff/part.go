package diff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
)

// A shape says how the children of two parts are paired.
type shape int

const (
	leaf       shape = iota
	record           // by key
	sequence         // by place
	collection       // by content, and then by alias; their order has no effect
)

// A part is a piece of a flow in the one form that all its spellings share.
type part struct {
	shape shape
	// key pairs it within a record. name is what a report calls it, if not its key.
	key, name string
	children  []*part
	// value is a leaf as a report shows it, and meaning as it is compared.
	value   *document.Node
	meaning string
	// caption says in words what an id stands for.
	caption string

	// aliases tell an edited item of a collection from another item, the surest first.
	aliases []string
	// distinct: an item with no alias in common is another thing, and not an edit of this one.
	distinct bool
	// implied: it is a default or is inherited, whether or not it is spelt out.
	implied bool
	// dependent: it comes and goes with another part, so only an edit of it is a change.
	dependent bool

	// definition is the source of what several nodes may use, and path its place in the flow.
	definition *document.Node
	path       string
	// edges are those that the part stands for: several for a converted when.
	edges []*graph.Edge

	digest string
}

func (p *part) label() string { return cmp.Or(p.name, p.key) }

// named returns the part, which may be nil, under another name in reports.
func (p *part) named(name string) *part {
	if p != nil {
		p.name = name
	}
	return p
}

// add passes over nil.
func (p *part) add(children ...*part) {
	for _, child := range children {
		if child != nil {
			p.children = append(p.children, child)
			p.implied = p.implied && child.implied
		}
	}
}

func (p *part) addUnlessImplied(child *part) {
	if !child.implied {
		p.add(child)
	}
}

// group returns a part that is implied for as long as all its children are.
func group(of shape, key string, children ...*part) *part {
	made := &part{shape: of, key: key, implied: true}
	made.add(children...)
	return made
}

// fingerprint is the same for two parts only if nothing in them has changed.
func (p *part) fingerprint() string {
	if p.digest != "" {
		return p.digest
	}
	var digests []string
	for _, child := range p.children {
		digests = append(digests, fmt.Sprintf("%d:%s%s", len(child.key), child.key, child.fingerprint()))
	}
	if p.shape != sequence {
		slices.Sort(digests)
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %d:%s%s", p.shape, len(p.meaning), p.meaning, digests)
	p.digest = string(hash.Sum(nil))
	return p.digest
}

// shown returns the part, which may be nil, as a value without its defaults.
func (p *part) shown() *document.Node {
	if p == nil {
		return nil
	}
	if p.shape == leaf {
		return p.value
	}
	value := document.ListOf()
	if p.shape == record {
		value = document.Object()
	}
	for _, child := range p.children {
		switch {
		case p.shape != record:
			value.Items = append(value.Items, child.shown())
		case !child.implied && !child.dependent:
			value.Fields = append(value.Fields, document.Field{Key: child.label(), Value: child.shown()})
		}
	}
	return value
}
