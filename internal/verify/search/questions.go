package search

import "slices"

// A Question asks for calls that reach goals, which the watch numbers.
type Question struct {
	Goals []int
	Watch Watch
	// Trusting assumes that every extraction and successful tool gives its values.
	Trusting bool
	// Shortest spends more on finding the paths that enter the fewest nodes.
	Shortest bool
}

// An Example is a call that a real session has taken.
type Example struct{ arrival *visit }

// Steps lead as far as the goal.
func (e *Example) Steps() []*Step { return e.arrival.path() }

// Examples returns an ordinary call for each goal that it finds one for, or for
// the first most of them. That it finds none proves nothing.
func (s *Space) Examples(q Question, most int) map[int]*Example {
	m := mode{trusting: q.Trusting}
	arrivals := s.inquire(q, s.folded, m)
	found := slices.DeleteFunc(slices.Clone(q.Goals), func(goal int) bool { return arrivals[goal] == nil })
	examples := map[int]*Example{}
	for len(found) > 0 && len(examples) < most {
		batch := found[:min(len(found), most-len(examples))]
		found = found[len(batch):]
		taken := s.taken(each(batch, func(goal int) *visit { return arrivals[goal] }), m)
		for _, goal := range batch {
			if taken[arrivals[goal]] {
				examples[goal] = &Example{arrivals[goal]}
			}
		}
	}
	return examples
}

// An Answer says whether any call reaches a goal.
type Answer struct {
	// Never says that none does. Otherwise Walk is the shortest that does, or
	// Undecided says why that is not known.
	Never     bool
	Walk      *Walk
	Undecided string
}

// Decide answers for each goal, whatever the caller says, the model chooses and the tools return.
func (s *Space) Decide(q Question) map[int]Answer {
	answers := map[int]Answer{}
	suspects := s.inquire(q, s.folded, mode{proving: true})
	open := slices.DeleteFunc(slices.Clone(q.Goals), func(goal int) bool {
		arrival, settled := suspects[goal]
		answers[goal] = Answer{Never: settled && arrival == nil, Walk: s.walkTo(arrival)}
		return answers[goal].Never || answers[goal].Walk != nil
	})
	spent := s.Spent()
	for _, states := range []*stateGraph{s.exact, s.folded} {
		share := s.budget
		if states == s.exact { // which may never end
			share /= 100
		}
		restore := s.spendAtMost(share)
		arrivals := s.inquire(Question{Goals: open, Watch: q.Watch, Shortest: q.Shortest}, states, mode{})
		restore()
		open = slices.DeleteFunc(open, func(goal int) bool {
			answers[goal] = Answer{Walk: s.walkTo(arrivals[goal])}
			return answers[goal].Walk != nil
		})
	}
	for _, goal := range open {
		answers[goal] = Answer{Undecided: s.whyUndecided(suspects[goal], spent)}
	}
	return answers
}
