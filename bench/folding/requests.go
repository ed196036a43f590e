package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A request is what a caller says, with the node and the values that should come of it.
type request struct {
	words, node string
	values      map[string]string
}

var (
	bookings = []string{
		"I'd like a table for GUESTS. The name is NAME.", "This is NAME, can you fit in GUESTS of us tonight?",
		"Reserve a table under NAME please, we are GUESTS.", "NAME here. Could I book dinner for GUESTS people?",
	}
	cancellations = []string{"Please cancel booking REFERENCE.", "We can't come after all. The reference is REFERENCE."}
	questions     = []string{"When do you open?", "What are your hours on Sunday?"}
	names         = []string{"Okafor", "Lindqvist", "Moreau", "Tanaka", "Novak", "Haddad"}
)

// requests are a half bookings, a third cancellations and a sixth questions.
func requests(count int, seed uint64) (all []request) {
	random := rand.New(rand.NewPCG(seed, 0))
	oneOf := func(choices []string) string { return choices[random.IntN(len(choices))] }
	for i := range count {
		var r request
		switch share := 6 * i / count; {
		case share < 3:
			r = request{oneOf(bookings), "booked", map[string]string{"name": oneOf(names), "guests": fmt.Sprint(2 + random.IntN(7))}}
		case share < 5:
			r = request{oneOf(cancellations), "cancelled", map[string]string{"reference": fmt.Sprint("R", 1000+random.IntN(9000))}}
		default:
			r = request{words: oneOf(questions), node: "opening_hours"}
		}
		for name, value := range r.values {
			r.words = strings.ReplaceAll(r.words, strings.ToUpper(name), value)
		}
		all = append(all, r)
	}
	return all
}
