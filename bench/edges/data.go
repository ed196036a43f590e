package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
)

// outOfScope is the intent of a request that fits no edge.
const outOfScope = "oos"

// An item is one thing that a caller says at a node.
type item struct {
	node      *domain
	utterance string
	// want is the intent, or "" to stay.
	want string
}

// A domain is a node, with an edge for each intent.
type domain struct {
	name    string
	intents []string
}

type dataset struct {
	domains       []*domain
	leave, remain []item
}

func readDataset(path string) (*dataset, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	set := &dataset{}
	for number, line := range strings.Split(string(text), "\n") {
		fields := strings.SplitN(strings.TrimSpace(line), "\t", 3)
		switch {
		case number == 0 || strings.TrimSpace(line) == "":
		case len(fields) != 3:
			return nil, fmt.Errorf("%s:%d: want a domain, an intent and an utterance, between tabs", path, number+1)
		case fields[1] == outOfScope:
			set.remain = append(set.remain, item{utterance: fields[2]})
		default:
			set.leave = append(set.leave, item{set.domainWith(fields[0], fields[1]), fields[2], fields[1]})
		}
	}
	return set, nil
}

func (set *dataset) domainWith(name, intent string) *domain {
	index := slices.IndexFunc(set.domains, func(d *domain) bool { return d.name == name })
	if index < 0 {
		index = len(set.domains)
		set.domains = append(set.domains, &domain{name: name})
	}
	found := set.domains[index]
	if !slices.Contains(found.intents, intent) {
		found.intents = append(found.intents, intent)
	}
	return found
}

// sample draws from the odd rows for tuning, and otherwise from the even ones, so
// that no seed mixes the two. It is in order of node, which lets a server reuse each prompt.
func (set *dataset) sample(size int, seed uint64, tuning bool) ([]item, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	half := func(all []item) (kept []item) {
		for row, candidate := range all {
			if (row%2 == 1) == tuning {
				kept = append(kept, candidate)
			}
		}
		random.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
		return kept
	}
	leave, remain := half(set.leave), half(set.remain)
	stays := min(size/6, len(remain))
	if size < 1 || size-stays > len(leave) {
		return nil, fmt.Errorf("-n must be from 1 to %d", len(leave)+len(remain))
	}
	items := leave[:size-stays]
	for i, stay := range remain[:stays] {
		stay.node = set.domains[i%len(set.domains)]
		items = append(items, stay)
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.node.name, b.node.name) })
	return items, nil
}
