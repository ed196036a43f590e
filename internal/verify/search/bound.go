package search

// A bound is more than the calls can do, and takes only a few passes over the
// states to find: it follows every variable, but joins all the worlds that come
// to one place. Most of what no call can reach lies outside it, and the order in
// which it grew shows the way to the rest.
type bound struct {
	*view
	watch  Watch
	cells  []*cell
	cellAt map[position]*cell
	// endings are the steps that may reach each goal.
	endings map[int][]ending

	// now counts the times that a cell has grown. Until detoursFrom, no detour was taken.
	now, detoursFrom int
	// unspread counts the cells that have grown since they were last passed on.
	unspread int
}

// A cell is a state and a memory, with the world that allows for all that came there.
type cell struct {
	position
	history []growth
	grown   bool
	// next has the cell that each step leads to, once it has been passed.
	next     []*cell
	entrance []way
}

type growth struct {
	time  int
	world world
}

type way struct {
	from *cell
	step *Step
}

type ending struct {
	way
	guards []Guard
}

// givenUp stands for where the steps lead that a watch gives up.
var givenUp = &cell{}

// boundOf returns nil if the budget runs out.
func (v *view) boundOf(watch Watch, from *State) *bound {
	b := &bound{view: v, watch: watch, cellAt: map[position]*cell{}, endings: map[int][]ending{}}
	b.grow(b.cellOf(from, 0), v.start)
	b.spread(false)
	b.detoursFrom = b.now
	for _, c := range b.cells {
		c.grown = true
	}
	b.unspread = len(b.cells)
	b.spread(true)
	if b.unspread > 0 {
		return nil
	}
	return b
}

func (b *bound) cellOf(state *State, memory int) *cell {
	key := position{state: state, memory: memory}
	c := b.cellAt[key]
	if c == nil {
		c = &cell{position: key}
		b.cellAt[key] = c
		b.cells = append(b.cells, c)
	}
	return c
}

func (b *bound) grow(c *cell, by world) {
	if c.history != nil {
		by = b.worlds.join(c.world, by)
		if by == c.world {
			return
		}
	}
	c.world = by
	b.now++
	c.history = append(c.history, growth{b.now, by})
	if !c.grown {
		c.grown = true
		b.unspread++
	}
}

// spread goes round the cells in order, so that each takes in what leads to it before it passes that on.
func (b *bound) spread(detours bool) {
	for i := 0; b.unspread > 0; i = (i + 1) % len(b.cells) {
		c := b.cells[i]
		if !c.grown {
			continue
		}
		if b.Spent() {
			return
		}
		c.grown = false
		b.unspread--
		b.passOn(c, detours)
	}
}

func (b *bound) passOn(c *cell, detours bool) {
	steps := b.mode.stepsFrom(c.state)
	if c.next == nil {
		c.next = make([]*cell, len(steps))
	}
	var room [4]branch
	for i, step := range steps {
		if c.next[i] == givenUp || !detours && step.isDetour() {
			continue
		}
		b.left--
		branches, _ := b.pass(append(room[:0], branch{world: c.world}), step, false)
		if len(branches) > 0 && c.next[i] == nil {
			c.next[i] = b.open(way{c, step})
		}
		for _, after := range branches {
			if c.next[i] != givenUp {
				b.grow(c.next[i], after.world)
			}
		}
	}
}

// open notes a way that has just become possible, and returns where it leads.
func (b *bound) open(w way) *cell {
	memory := b.watch(w.from.memory, w.step, func(goal int, guards ...Guard) {
		b.endings[goal] = append(b.endings[goal], ending{w, guards})
	})
	if memory < 0 {
		return givenUp
	}
	to := b.cellOf(w.step.To, memory)
	to.entrance = append(to.entrance, w)
	return to
}
