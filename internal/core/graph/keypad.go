package graph

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/core/variables"
)

// Keypad says when key presses make a turn. With no Timeout, each input does.
type Keypad struct {
	Off        bool
	DigitLimit int
	Terminator string
	Timeout    time.Duration
}

// EntryIn returns the keys up to the end key or the limit.
func (k Keypad) EntryIn(keys string) string {
	keys = strings.Join(strings.Fields(keys), "")
	if k.Terminator != "" {
		keys, _, _ = strings.Cut(keys, k.Terminator)
	}
	return keys[:min(len(keys), cmp.Or(k.DigitLimit, len(keys)))]
}

// Collect takes a node's key presses into a variable.
type Collect struct {
	Keypad
	Into   string
	Secret bool
}

// KeypadAt returns the options that hold at a node.
func (g *Graph) KeypadAt(node *Node) Keypad {
	if node.Collect != nil {
		return node.Collect.Keypad
	}
	return g.Keypad
}

// CollectsSecret reports whether the keys that are pressed at the node must stay hidden.
func (n *Node) CollectsSecret() bool { return n.Collect != nil && n.Collect.Secret }

var digitRun = regexp.MustCompile(`\p{Nd}([\s,.-]*\p{Nd})*`)

// WithoutDigits masks the numbers in a caller's words. Some platforms send keys as words, and callers read cards out.
func WithoutDigits(words string) string {
	return digitRun.ReplaceAllLiteralString(words, variables.Mask)
}
