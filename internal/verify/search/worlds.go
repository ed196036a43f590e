package search

import "cmp"

// A world gives each variable that a search follows a set of holdings, and the
// others none. The variables in it are independent: where a condition ties
// them, the world is split.
//
// It is a tree whose equal parts are kept once, so that changing, joining or
// comparing worlds costs little however many variables a flow has.
type world = uint32

const (
	forkBits = 3
	forks    = 1 << forkBits
)

// A fork holds smaller trees or, at height 0, sets.
type fork [forks]uint32

type worlds struct {
	sets   *sets
	height int
	forks  []fork
	ids    map[fork]world
	joins  map[pair]world
	meets  map[pair]world
}

type pair struct {
	a, b   world
	height int32
}

func newWorlds(sets *sets, variables int) *worlds {
	w := &worlds{sets: sets, forks: []fork{{}}, ids: map[fork]world{{}: 0}, joins: map[pair]world{}, meets: map[pair]world{}}
	for room := forks; room < variables; room *= forks {
		w.height++
	}
	return w
}

func (w *worlds) idOf(f fork) world {
	id, known := w.ids[f]
	if !known {
		id = world(len(w.forks))
		w.forks = append(w.forks, f)
		w.ids[f] = id
	}
	return id
}

func branchAt(height int, v *variable) int { return v.index >> (height * forkBits) % forks }

func (w *worlds) at(in world, v *variable) setID {
	for height := w.height; height >= 0; height-- {
		in = w.forks[in][branchAt(height, v)]
	}
	return in
}

func (w *worlds) with(in world, v *variable, set setID) world {
	return w.replace(in, w.height, v, set)
}

func (w *worlds) replace(tree uint32, height int, v *variable, set setID) uint32 {
	if height < 0 {
		return set
	}
	f, branch := w.forks[tree], branchAt(height, v)
	replaced := w.replace(f[branch], height-1, v, set)
	if replaced == f[branch] {
		return tree
	}
	f[branch] = replaced
	return w.idOf(f)
}

// join returns the least world that allows all that either does.
func (w *worlds) join(a, b world) world { return w.joinAt(a, b, w.height) }

func (w *worlds) joinAt(a, b uint32, height int) uint32 {
	switch {
	case a == b:
		return a
	case height < 0:
		return w.sets.union(a, b)
	}
	key := pair{a, b, int32(height)}
	joined, known := w.joins[key]
	if !known {
		var f fork
		for i := range f {
			f[i] = w.joinAt(w.forks[a][i], w.forks[b][i], height-1)
		}
		joined = w.idOf(f)
		w.joins[key] = joined
	}
	return joined
}

// noWorld is what two worlds have in common when a variable is left with no holding.
const noWorld = ^world(0)

// meet returns what both worlds allow.
func (w *worlds) meet(a, b world) world { return w.meetAt(a, b, w.height) }

func (w *worlds) meetAt(a, b uint32, height int) uint32 {
	if a == b {
		return a
	}
	key := pair{a, b, int32(height)}
	met, known := w.meets[key]
	if !known {
		met = w.meetParts(a, b, height)
		w.meets[key] = met
	}
	return met
}

func (w *worlds) meetParts(a, b uint32, height int) uint32 {
	if height < 0 {
		return cmp.Or(w.sets.intersection(a, b), noWorld)
	}
	var f fork
	for i := range f {
		f[i] = w.meetAt(w.forks[a][i], w.forks[b][i], height-1)
		if f[i] == noWorld {
			return noWorld
		}
	}
	return w.idOf(f)
}

// covers reports whether one world allows everything that another does.
func (w *worlds) covers(wide, narrow world) bool { return w.coversAt(wide, narrow, w.height) }

func (w *worlds) coversAt(wide, narrow uint32, height int) bool {
	switch {
	case wide == narrow:
		return true
	case height < 0:
		return w.sets.union(wide, narrow) == wide
	}
	for i := range forks {
		if !w.coversAt(w.forks[wide][i], w.forks[narrow][i], height-1) {
			return false
		}
	}
	return true
}
