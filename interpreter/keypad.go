package interpreter

import (
	"strings"
	"time"
	"unicode"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/variables"
)

const (
	maxKeys = 256
	// burst is the time within which a key past the end of a secret is taken for part of it.
	burst = time.Second
)

func (s *Session) keypad() graph.Keypad { return s.flow.KeypadAt(s.node) }

// hidesKeys also holds for keys that come before the caller has heard a reply to a secret entry, or
// after a rollback has taken the question for one back.
func (s *Session) hidesKeys() bool {
	return s.node.CollectsSecret() || s.state.AwaitsSecret && s.state.Place.Phase != phaseListen
}

// press takes in keys. They make at most one turn, and those after it are dropped.
func (s *Session) press(keys string, complete bool) {
	options := s.keypad()
	keys = strings.Join(strings.Fields(keys), "")
	spills := !complete && s.spills(keys)
	s.recorded = keys
	if s.hidesKeys() || spills && s.state.Spill.Secret {
		s.recorded = standInKeys(keys, options.Terminator)
	}
	if options.Off || spills {
		return
	}
	s.state.Spill = spill{}
	s.state.Quiet.SinceSound = 0
	for _, key := range keys {
		if string(key) == options.Terminator {
			s.enterKeys(options.Terminator)
			return
		}
		s.state.Keys += string(key)
		if len(s.state.Keys) == options.DigitLimit || len(s.state.Keys) >= maxKeys {
			s.state.Spill = spill{At: s.state.Now, For: options.Timeout, Key: options.Terminator, Secret: s.hidesKeys()}
			s.enterKeys("")
			return
		}
	}
	if complete || options.Timeout == 0 {
		s.enterKeys("")
	}
}

// spills reports whether keys belong to an entry that its limit has ended already:
// its end key, or more of a secret.
func (s *Session) spills(keys string) bool {
	last := &s.state.Spill
	since := time.Duration(s.state.Now-last.At) * time.Millisecond
	switch {
	case keys != "" && keys == last.Key && since < last.For:
		last.Key = ""
		return true
	case last.Secret && since < burst:
		last.At = s.state.Now
		return true
	default:
		return false
	}
}

// standInKeys are what a record has for secret keys: as many, with the end key where it was.
func standInKeys(keys, terminator string) string {
	standIn := '9'
	if terminator == "9" {
		standIn = '8'
	}
	return strings.Map(func(key rune) rune {
		if string(key) == terminator || !unicode.IsDigit(key) {
			return key
		}
		return standIn
	}, keys)
}

// enterKeys makes a turn of the keys so far. With none, the end key is a turn by itself.
func (s *Session) enterKeys(endKey string) {
	keys, shown := s.state.Keys, s.state.Keys
	switch {
	case keys == "":
		shown = endKey
	case s.hidesKeys():
		shown = variables.Mask
	}
	if shown == "" || s.state.Ended != "" {
		return
	}
	s.state.Keys = ""
	asking := s.node
	// Joined to an entry that has no answer yet, these keys would pass the limit, or be half of two numbers.
	s.hear(roleKeypad, shown, s.keypad().DigitLimit > 0 || asking.Collect != nil || shown == variables.Mask)
	if asking.Collect != nil && s.node == asking && s.state.Ended == "" {
		s.storeEntry(asking.Collect.Into, keys)
	}
}

// storeEntry is part of the caller's turn, so no rollback takes it back.
func (s *Session) storeEntry(name, keys string) {
	vars := &s.state.Vars
	_, had := vars.Collected[name]
	switch {
	case keys != "":
		vars.Collect(name, &variables.Value{Text: keys})
	case had:
		vars.Collect(name, nil)
	default:
		return
	}
	s.report([]string{name})
}

// moveTo puts the call at a node. An unfinished entry goes neither into nor out of one that collects.
func (s *Session) moveTo(node *graph.Node) {
	if s.node.Collect != nil || node.Collect != nil {
		s.state.Keys = ""
	}
	s.state.AwaitsSecret = s.state.AwaitsSecret || node.CollectsSecret()
	s.node = node
}
